"""One launch for `window`: open a file, press Run, and print when each thing first happened. Light to import."""

import json
import sys
import time

from surecut_app import cli, launch


def main(path, algorithm):
    app, moments = launch.application(), {"told": False}
    from PySide6.QtCore import QTimer

    from surecut_app.views.welcome import Welcome
    from surecut_app.window import Window

    def note(name):
        moments.setdefault(name, time.time())

    def watch():
        window = next(widget for widget in app.topLevelWidgets() if isinstance(widget, Window))
        moments["told"] |= "Compiling" in window.status.text.text()
        if not window.controller or not window.controller.workspace.table:
            return
        bench, workspace = window.controller.bench, window.controller.workspace
        if "table" not in moments:
            note("table")
            choice = bench.sidebar.algorithm.choice
            choice.setCurrentIndex(choice.findData(algorithm))
            bench.sidebar.run.click()
        elif workspace.shown and bench.curves.board.picture.traces:
            note("curve")
            window.menus.actions["finish"].trigger()
            if workspace.current:
                app.exit()

    Welcome.paintEvent = lambda *_: note("window")
    timer = QTimer(interval=10, timeout=watch)
    timer.start()
    cli.main([path])
    print(json.dumps(moments))


if __name__ == "__main__":
    main(*sys.argv[1:])
