"""Where the packaged app starts. Its child processes start here too, and turn off before the command line is read."""

import multiprocessing
import sys

from surecut.classifiers.svm_worker import serve_if_asked

if __name__ == "__main__":
    serve_if_asked()
    multiprocessing.freeze_support()

    from surecut_app.cli import main

    sys.exit(main())
