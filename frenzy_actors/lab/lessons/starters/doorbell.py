"""The doorbell. You are the bell.

Around you: the courier calls ring(), once. Any number of threads call wait(), before
that or after.

The laws: wait() returns only once the bell has been rung, and then it always does.
"""

import threading


class Bell:
    def __init__(self) -> None:
        self.rung = False
        self.sound = threading.Condition()

    def wait(self) -> None:
        if not self.rung:
            with self.sound:
                self.sound.wait()

    def ring(self) -> None:
        with self.sound:
            self.rung = True
            self.sound.notify_all()
