"""Stop as on Ctrl-C when a scheduler or a closed terminal ends the run, so that rows are kept."""

import signal
import threading
from functools import partial
from typing import NoReturn

import pytest


class Signals:
    def __init__(self, config: pytest.Config) -> None:
        numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
        main = threading.current_thread() is threading.main_thread()
        # One that is ignored, as under nohup, or that has another's handler, stays as it is.
        self.taken = [each for each in numbers if main and signal.getsignal(each) == signal.SIG_DFL]
        for number in self.taken:
            signal.signal(number, self._interrupt)
            config.add_cleanup(partial(self._restore, number))

    def ignore(self) -> None:
        """From now on, so that a second signal cannot stop the evidence from being written."""
        for number in self.taken:
            signal.signal(number, signal.SIG_IGN)

    def _interrupt(self, number: int, _frame: object) -> NoReturn:
        self.ignore()
        raise KeyboardInterrupt(signal.Signals(number).name)

    @staticmethod
    def _restore(number: int) -> None:
        signal.signal(number, signal.SIG_DFL)
