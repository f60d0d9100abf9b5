"""The notice board. You are its door.

Around you: any number of readers call start_reading(), read, and call stop_reading().
Any number of writers do the same with start_writing() and stop_writing().

The laws: a writer is alone at the board. Readers can be there together. Nobody waits
for ever.
"""

import threading


class Door:
    def __init__(self) -> None:
        self.readers = 0
        self.count = threading.Lock()
        self.room = threading.Lock()

    def start_reading(self) -> None:
        with self.count:
            self.readers += 1
            first = self.readers == 1
        if first:
            self.room.acquire()

    def stop_reading(self) -> None:
        with self.count:
            self.readers -= 1
            if self.readers == 0:
                self.room.release()

    def start_writing(self) -> None:
        self.room.acquire()

    def stop_writing(self) -> None:
        self.room.release()
