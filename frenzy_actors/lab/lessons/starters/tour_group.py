"""The tour group. You are the gate between each room and the next.

Around you: a group of `size` threads walks through any number of rooms. Each calls
wait() on the same gate whenever it is done with a room.

The laws: nobody leaves a room until everyone is done with it, and then everyone does.
"""

import threading


class Gate:
    def __init__(self, size: int) -> None:
        self.size = size
        self.here = 0
        self.open = False
        self.changed = threading.Condition()

    def wait(self) -> None:
        with self.changed:
            self.here += 1
            if self.here == self.size:
                self.open = True
                self.changed.notify_all()
            while not self.open:
                self.changed.wait()
            self.here -= 1
            self.open = self.here > 0
