"""A race in pykka 4.5 itself: stopping an actor that is stopping already can wait for ever."""

import pykka


class Quitter(pykka.ThreadingActor):
    def on_start(self) -> None:
        self.stop()


def main() -> None:
    Quitter.start()
    pykka.ActorRegistry.stop_all()
