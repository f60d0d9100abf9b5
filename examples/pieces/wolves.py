"""Wolves hunt in pairs: one goes for the player, and the other comes from the side. They pair up by messages.

frenzy --waves --enemy examples/pieces/wolves.py:Wolf
frenzy explore frenzy --enemy examples/pieces/wolves.py:HastyWolf     finds the race
frenzy explore frenzy --enemy examples/pieces/wolves.py:Wolf          finds none
"""

from frenzy_actors.pieces import RIGHT, Enemy, Message, Step, View


class Invite(Message):
    pass


class Accept(Message):
    pass


class Decline(Message):
    pass


class HastyWolf(Enemy):
    """It checks that it is free, invites a neighbour, and takes it for granted that it is still free at the reply.

    But a third wolf's invitation may come in between.
    """

    def __init__(self) -> None:
        self.partner: str | None = None

    def step(self, view: View) -> Step:
        wolves = [other for other in view.enemies if other.kind == type(self).__name__]
        if self.partner is None and wolves:
            self.invite(min(wolves, key=view.distance).name)
        if view.player is None or self.partner is None or self.partner < self.name or view.distance(view.player) < 3:
            return view.toward(view.player)
        return view.toward(view.after(RIGHT, view.after(RIGHT, view.player)))

    def invite(self, other: str) -> None:
        self.send(other, Invite())

    def hear(self, message: Message) -> None:
        match message:
            case Invite() if self.partner in (None, self.sender):
                self.partner = self.sender
                self.reply(Accept())
            case Invite():
                self.reply(Decline())
            case Accept():
                assert self.partner in (None, self.sender), f"promised to both {self.partner} and {self.sender}"
                self.partner = self.sender
            case Decline() if self.partner == self.sender:
                self.partner = None


class Wolf(HastyWolf):
    """The repair: it is spoken for from the moment that it asks, and is free again only if it is declined."""

    def invite(self, other: str) -> None:
        self.partner = other
        self.send(other, Invite())
