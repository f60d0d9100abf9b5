"""The last ticket. You are the box office.

Around you: any number of threads call sell(), each for one seat or several. It returns
whether they got them. Afterward, free() must say how many seats are left.

The laws: no more seats are sold than there are, and nobody is turned away while there
are enough.
"""

import threading


class BoxOffice:
    def __init__(self, seats: int) -> None:
        self.seats = seats
        self.lock = threading.Lock()

    def sell(self, wanted: int) -> bool:
        if self.free() < wanted:
            return False
        with self.lock:
            self.seats -= wanted
        return True

    def free(self) -> int:
        with self.lock:
            return self.seats
