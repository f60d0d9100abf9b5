"""Two threads that lose a deposit, now and then."""

import threading


class Account:
    balance = 0

    def deposit(self) -> None:
        self.balance += 10


def main() -> None:
    account = Account()
    thread = threading.Thread(target=account.deposit)
    thread.start()
    account.deposit()
    thread.join()
    assert account.balance == 20


class LockedAccount(Account):
    lock = threading.Lock()

    def deposit(self) -> None:
        with self.lock:
            self.balance += 10


def fixed() -> None:
    account = LockedAccount()
    thread = threading.Thread(target=account.deposit)
    thread.start()
    account.deposit()
    thread.join()
    assert account.balance == 20
