"""An event loop without Qt."""

from queue import SimpleQueue

PATIENCE = 120


class EventLoop:
    def __init__(self):
        self._calls = SimpleQueue()
        self.post = self._calls.put

    def run_until(self, condition):
        while not condition():
            self._calls.get(timeout=PATIENCE)()
