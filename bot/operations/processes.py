"""Child processes that do not outlive the command that started them."""

import multiprocessing
import os
import signal
import threading


def follow_parent() -> None:
    """Call it first in a child. The child then ends with its parent, even after `kill -9`."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, and without a traceback
    parent = multiprocessing.parent_process()
    assert parent is not None

    def end_with_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
