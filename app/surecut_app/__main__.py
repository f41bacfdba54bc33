import sys

from surecut_app.cli import main

sys.exit(main())
