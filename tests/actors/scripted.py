"""An actor whose handlers a test gives as functions."""

from frenzy_actors import Actor, Crashed, Event, Laws, Message, System


class Say(Message):
    what: object = None


class Heard(Event):
    who: str
    what: object


class Scripted(Actor):
    """Does `opening` at the start, and `then` for each message after announcing it."""

    def __init__(self, opening=lambda self: None, then=lambda self, message: None):
        super().__init__()
        self.opening, self.then = opening, then

    def on_start(self):
        self.opening(self)

    def receive(self, message):
        self.announce(Heard(self.name, message.actor if isinstance(message, Crashed) else message.what))
        self.then(self, message)


class Expendable(Scripted):
    expendable = True


def pair(opening, then=lambda self, message: None, **options):
    """A system in which `a` opens and `b` listens."""
    return System("pair", lambda: {"a": Scripted(opening), "b": Scripted(then=then)}, events=[Heard], **options)


def never(*beginning):
    """Laws that break if the things heard begin with these."""

    class Never(Laws):
        heard = ()

        def see(self, event):
            self.heard += (event.what,)
            if self.heard == beginning:
                self.broken("never", f"heard {beginning}")

    return Never


def noting(heard):
    class Noting(Laws):
        def see(self, event):
            heard.append(event.what)

    return Noting


def raising(error):
    raise error
