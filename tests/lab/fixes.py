"""For each exercise, right fixes in more than one style, and tempting wrong ones with words of the law they break.

Each is appended to the starter, so its classes take the place of the starter's.
"""

from textwrap import dedent

from frenzy_actors.lab.course import our_course


def receiving(actor, body, **fields):
    """An actor with these fields, whose `receive` has this body."""
    lines = "".join(f"        {line}\n" for line in dedent(body).strip().splitlines())
    state = "".join(f"        self.{name} = {value}\n" for name, value in fields.items())
    return (
        f"\nclass {actor}({actor}):\n    def __init__(self, *given):\n        super().__init__(*given)\n{state}"
        f"    def receive(self, m):\n{lines}"
    )


def message(name, *fields):
    return f"\nclass {name}(Message):\n" + "".join(f"    {field}: int\n" for field in fields) + "    pass\n"


def program(name, fix):
    return our_course().lesson(name).starter_text() + fix


ADDING_ACCOUNT = message("Add", "amount") + receiving("Account", "self.balance += m.amount")

ACKED = """
    if isinstance(m, Ack):
        self.acks.add(self.sender)
    elif len(self.votes) < 2 or not isinstance(m, Retry):
        super().receive(m)
    elif len(self.acks) < {enough}:
        for name in DATABASES:
            if name not in self.acks:
                self.send(Address(name), Decision(all(self.votes.values())))
        {again}
"""
AGAIN = "self.send_later(1, self.address, Retry())"

GATHERING = """
    if isinstance(m, Claim):
        self.claims[self.sender] = m.cells
    if {when}:
        for colour in COLOURS:
            for cell in self.claims.get(colour, ()):
                if cell not in self.painted:
                    self.painted.add(cell)
                    self.send(Address("screen"), Paint(cell, colour))
    {more}
"""

POLLING = """
    if isinstance(m, Ready):
        self.ready = True
    elif {enough}:
        self.send(Address("cook"), m)
    else:
        {more}
        self.send_later(0.1, self.address, m)
"""

RIGHT = {
    "sandwich": [
        receiving(
            "Chef",
            """
            match m:
                case Order():
                    self.send(Address("plate"), Bread())
                case Laid():
                    self.send(Address("mouse"), Fetch())
            """,
        )
    ],
    "start-order": [
        receiving(
            "Waiter",
            """
            self.ready |= isinstance(m, Ready)
            self.held += [m] * isinstance(m, Order)
            while self.ready and self.held:
                self.send(Address("cook"), self.held.pop())
            """,
            ready=False,
            held=[],
        ),
        receiving("Waiter", POLLING.format(enough="self.ready", more=""), ready=False),
    ],
    "lost-update": [
        ADDING_ACCOUNT + receiving("Teller", 'self.send(Address("account"), Add(m.amount))'),
        # Compare and swap, with a retry.
        message("Swap", "old", "add")
        + receiving(
            "Account",
            """
            if m.old == self.balance:
                self.balance += m.add
            else:
                self.reply(Swap(self.balance, m.add))
            """,
        )
        + receiving("Teller", 'self.send(Address("account"), m if isinstance(m, Swap) else Swap(0, m.amount))'),
    ],
    "charged-twice": [
        # On the class, where it must not outlive a run.
        receiving(
            "Bank",
            """
            if m.order not in self.seen:
                self.seen.add(m.order)
                super().receive(m)
            """,
        )
        + "    seen = set()\n"
    ],
    "two-phase-commit": [receiving("Coordinator", ACKED.format(enough=2, again=AGAIN), acks="set()")],
    "ghost-move": [
        receiving(
            "Board",
            """
            if isinstance(m, Pounce):
                self.gone.add(m.mouse)
            if self.sender not in self.gone:
                super().receive(m)
            """,
            gone="set()",
        )
    ],
    "late-spawn": [
        receiving("Board", "if not (self.over and isinstance(m, Land)):\n    super().receive(m)"),
        receiving("Board", "super().receive(Land(m.cell) if isinstance(m, Click) else m)"),
    ],
    "double-spend": [
        receiving(
            "Board",
            """
            if self.purse >= m.price:
                self.purse -= m.price
                self.send(Address("shop"), Pay(m.price))
                self.send(Address("shop"), Place(m.cat))
            """,
        )
    ],
    "check-then-act": [
        receiving("Walker", 'self.send(Address("board"), Move(m.cell))')
        + receiving("Board", "if m.cell not in self.taken:\n    super().receive(m)"),
        # A reservation.
        receiving("Board", "super().receive(m)\nself.taken.add(m.cell)"),
    ],
    "junction": [receiving("Board", GATHERING.format(when="len(self.claims) == 3", more=""), claims={})],
}

WRONG = {
    "sandwich": [
        (
            "under the cheese",
            receiving(
                "Chef",
                """
                if isinstance(m, Order):
                    self.send(Address("plate"), Bread())
                    self.send_later(3600, Address("mouse"), Fetch())
                """,
            ),
        ),
        ("one of each", receiving("Chef", 'if isinstance(m, Order):\n    self.send(Address("plate"), Bread())')),
    ],
    "start-order": [
        (
            "cold stove",
            receiving(
                "Waiter",
                POLLING.format(enough="self.ready or self.tries > 9", more="self.tries += 1"),
                ready=0,
                tries=0,
            ),
        ),
        ("cold stove", receiving("Waiter", 'if isinstance(m, Order):\n    self.send_later(60, Address("cook"), m)')),
        (
            "cooked once",
            receiving("Waiter", "self.ready |= isinstance(m, Ready)\nif self.ready:\n    super().receive(m)", ready=0),
        ),
    ],
    "lost-update": [
        (
            "every deposit",
            "\nimport time" + receiving("Teller", 'time.sleep(30 * (self.name == "bob"))\nsuper().receive(m)'),
        ),
        ("every deposit", receiving("Account", "self.balance = 130")),
    ],
    "charged-twice": [
        ("charged once", receiving("Bank", "self.reply(Paid(m.order))")),
        (
            "charged once",
            receiving(
                "Bank",
                """
                if m.order != self.last:
                    super().receive(m)
                self.last = m.order
                """,
                last=None,
            ),
        ),
        (
            "charged once",
            receiving(
                "Bank",
                """
                if self.now - self.seen.get(m.order, -1000) > 60:
                    super().receive(m)
                self.seen[m.order] = self.now
                """,
                seen={},
            ),
        ),
    ],
    "two-phase-commit": [
        ("decides", receiving("Coordinator", ACKED.format(enough=2, again=""), acks="set()")),
        ("decides", receiving("Coordinator", ACKED.format(enough=1, again=AGAIN), acks="set()")),
    ],
    "ghost-move": [
        (
            "never shown again",
            receiving(
                "Board",
                """
                if isinstance(m, Pounce):
                    self.send(Address(m.mouse), Eaten())
                    self.send_later(10, Address("screen"), Hide(m.mouse))
                else:
                    super().receive(m)
                """,
            ),
        ),
        (
            "other mouse",
            receiving("Board", "if not self.ate:\n    super().receive(m)\nself.ate |= isinstance(m, Pounce)", ate=0),
        ),
    ],
    "late-spawn": [
        (
            "after the game",
            receiving(
                "Board",
                """
                if isinstance(m, Quit):
                    self.send_later(5, Address("screen"), GameOver())
                else:
                    super().receive(m)
                """,
            ),
        ),
        ("each click", receiving("Board", "if not isinstance(m, Land):\n    super().receive(m)")),
    ],
    "double-spend": [
        ("overspent", receiving("Board", "super().receive(m)\nself.purse = max(0, self.purse)")),
        (
            "paid for",
            receiving(
                "Board",
                """
                if self.purse >= m.price:
                    self.purse -= m.price
                    self.send(Address("shop"), Place(m.cat))
                """,
            ),
        ),
    ],
    "check-then-act": [
        (
            "share a cell",
            receiving(
                "Walker",
                """
                self.answers += isinstance(m, Free)
                super().receive(m if self.answers == 2 else Go(m.cell))
                """,
                answers=0,
            ),
        ),
        ("anyone wants", receiving("Walker", 'if self.name == "ann":\n    super().receive(m)')),
    ],
    "junction": [
        (
            "painted once",
            receiving(
                "Board",
                GATHERING.format(
                    when="isinstance(m, Grow)",
                    more="elif len(self.claims) == 1:\n        self.send_later(1, self.address, Grow())",
                ),
                claims={},
            ),
        ),
        ("painted once", receiving("Board", GATHERING.format(when='"orange" in self.claims', more=""), claims={})),
    ],
}

# Those that retry, read the clock, or suit only small numbers.
RIGHT["start-order"] += [
    receiving("Waiter", POLLING.format(enough="self.ready", more=more).replace("0.1", wait), ready=False, **fields)
    for more, wait, fields in (
        ("self.tries += 1", "0.001", {"tries": 0}),
        ("self.wait *= 3", "self.wait", {"wait": 1}),
        ("", "self.random.random()", {"unseen": "iter([])"}),
    )
]
WRONG["start-order"] += [
    ("cold stove", receiving("Waiter", POLLING.format(enough=enough, more="self.tries += 1"), ready=0, tries=0))
    for enough in ("self.ready or self.tries > 1000", "self.ready or self.now > 3600")
]
WRONG["junction"] += [
    (
        "painted once",
        receiving("Board", GATHERING.format(when="len(self.claims) == 3 and self.now < 60", more=""), claims={}),
    )
]
WRONG["charged-twice"] += [
    (
        "charged once",
        receiving(
            "Bank",
            "if m.order in self.seen[-100:]:\n    return\nself.seen.append(m.order)\nsuper().receive(m)",
            seen=[],
        ),
    )
]
