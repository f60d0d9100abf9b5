"""Two pykka actors that hang, now and then."""

import pykka


class Player(pykka.ThreadingActor):
    volume = 50

    def set_volume(self, mixer: "pykka.ActorProxy[Mixer]", volume: int) -> None:
        mixer.apply(volume).get()

    def volume_changed(self, volume: int) -> None:
        self.volume = volume


class Mixer(pykka.ThreadingActor):
    def apply(self, volume: int) -> None: ...

    def knob_turned(self, player: pykka.ActorProxy[Player], volume: int) -> None:
        player.volume_changed(volume).get()


def test_volume() -> None:
    player, mixer = Player.start().proxy(), Mixer.start().proxy()
    pykka.get_all([player.set_volume(mixer, 80), mixer.knob_turned(player, 30)])
    pykka.ActorRegistry.stop_all()
