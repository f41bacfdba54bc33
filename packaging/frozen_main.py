"""Where the packaged app starts."""

import multiprocessing
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()  # a child process is this same program, and turns off here

    from surecut_app.cli import main

    sys.exit(main())
