"""Two ordinary pykka programs, on which the tools for plain pykka are timed. It imports nothing of ours."""

import sys

import pykka


class Account(pykka.ThreadingActor):
    balance = 0

    def on_receive(self, amount: int | None) -> int:
        if amount is not None:
            self.balance = amount
        return self.balance


class Teller(pykka.ThreadingActor):
    def on_receive(self, order: tuple[pykka.ActorRef[Account], int]) -> None:
        account, deposits = order
        for _ in range(deposits):
            account.ask(account.ask(None, block=True) + 1)


def two_tellers(deposits: int = 1, tellers: int = 2) -> None:
    """An update may be lost, but that is not asserted, so a search plays every run that it is given."""
    account = Account.start()
    pykka.get_all([Teller.start().ask((account, deposits), block=False) for _ in range(tellers)])
    assert account.ask(None, block=True) >= 1
    pykka.ActorRegistry.stop_all()


if __name__ == "__main__":
    two_tellers(int(sys.argv[1]))
