name: Install Qt's libraries
description: The Debian packages that the window needs, and a font.

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        packages=$(python -c "import runpy; needs = runpy.run_path('app/surecut_app/system_libraries.py'); print(*(needs['ALWAYS'] | needs['ON_X11']).values(), needs['FONT_PACKAGE'])")
        sudo apt-get update
        echo "$packages" | xargs sudo apt-get install -y
