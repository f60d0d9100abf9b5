"""The puzzles that are no lesson's first scenario: those in the games, and those on plain pykka."""

from .puzzle import GamePuzzle, PlainPuzzle

ARCADE = (
    GamePuzzle(
        name="ghost-move",
        title="The ghost",
        topic="Mail outlives its sender",
        story="This is the real Frenzy, with one bad line. The player and an enemy are about to step onto each "
        "other. Make the dead walk.",
        law="A piece that has left the board never moves.",
        why="Eaten tells the enemy to stop, but cannot call back a turn that it has had, or a move that it has sent.",
        fix="The receiver decides. The board looks the sender up when the move arrives, and ignores one that has gone.",
        suspect="board",
        moment="the player and an enemy step onto each other",
        set_up=("Spawn",),
    ),
    GamePuzzle(
        name="late-spawn",
        title="The late guest",
        topic="Permission expires",
        story="Two clicks are on their way, and the first is right on the player, which ends the game. The board "
        "refuses clicks once the game is over. Get an enemy in anyway.",
        law="Nothing lands after the game is over.",
        why="The board checked that the game was running, and then took a trip through another actor before it acted. "
        "The game ended meanwhile.",
        fix="Check at the moment of the change. The real board adds the enemy in the handler that takes the click.",
        suspect="board",
        moment="a click, the end and a restart",
        extras=("player",),
    ),
    GamePuzzle(
        name="double-spend",
        title="Two for one",
        topic="A race with oneself",
        story="The purse holds 100 cheese, and the player orders two cats at 100 each. The board checks the purse "
        "for each. Get both.",
        law="The purse never goes below zero.",
        why="A message to yourself is not handled next. The second purchase got in before the first bill, and saw a "
        "purse that was still full.",
        fix="Check and pay in the same handler.",
        suspect="board",
        moment="two purchases from one purse",
        set_up=("Begin", "Prompt", "Arrivals", "Tick"),
    ),
    GamePuzzle(
        name="check-then-act",
        title="Is this seat free?",
        topic="Check, then act",
        story="Two polite enemies are heading for one cell. Each asks the board whether it is free, and the board "
        "never lies. Put them both on it.",
        law="No two pieces share a cell.",
        why="Each answer was true when it was sent, and stale when it was used. Between two of an actor's messages, "
        "the rest of the world may move on.",
        fix="Send the wish, not the question. The enemy says Move, and the board checks and acts in one handler.",
        suspect="board",
        moment="two enemies step onto one cell",
        set_up=("Spawn",),
    ),
    GamePuzzle(
        name="junction",
        title="The junction",
        topic="Arrival order",
        story="Three colours are one step from the middle cell. By the rules, orange wins such a tie. Cheat orange "
        "out of its cell.",
        law="A tie goes to orange, then pink, then blue.",
        why="The board asked in the order of the tie rule, but three senders may answer in any order, and it gave the "
        "cell to the first claim that came.",
        fix="Gather, then settle. Wait for all three claims, and grant them by the rule.",
        suspect="board",
        moment="three colours reach a junction",
        set_up=("Lay", "Laying", "Place", "Plant", "Tick"),
    ),
)

PLAIN_PYKKA = (
    PlainPuzzle(
        name="ask-cycle",
        title="After you",
        topic="Ask cycle",
        story="From here on the code is plain pykka. Ann has flour and Bob has eggs, and each needs a loan from the"
        " other to bake. Keep both ovens cold.",
        law="Nobody waits for ever.",
        why="An actor that is blocked in ask() reads no mail. Each one's question lies in the mailbox of the other, "
        "who is waiting too.",
        fix="Never block on an actor that may ask you back. Use tell(), and take the answer as a message.",
        suspect="Ann",
    ),
    PlainPuzzle(
        name="stop-race",
        title="Last orders",
        topic="Stop race",
        story="The kitchen is about to close. The careful waiter checks that it is alive before asking it for soup. "
        "Leave the waiter standing there all night.",
        law="Every ask() gets an answer.",
        why="The kitchen was alive at the check. It then stopped and emptied its mailbox, and the order arrived after "
        "that, where nobody will ever look.",
        fix="A check cannot promise an answer. Give ask() a timeout and catch ActorDeadError, or stop askers first.",
        suspect="Waiter",
        verbs=("send", "alive"),
    ),
    PlainPuzzle(
        name="philosophers",
        title="The philosophers",
        topic="Lock order",
        story="Four philosophers sit round a table, with one fork between each two. Each picks up the left fork, and "
        "then the right. Each fork is a lock, and each card here is a thread's next line.",
        law="Everyone gets to eat.",
        why="Each holds one fork and waits for a neighbour's. The waits form a ring, and nobody lets go.",
        fix="Number the forks, and have everyone take the lower number first. Then no ring can form.",
        suspect="Sage",
        verbs=("lock",),
    ),
    PlainPuzzle(
        name="proxy-counter",
        title="Counting crumbs",
        topic="Proxies hide messages",
        story="Two mice each add a crumb to a tally. The tally is an actor, so surely no lock is needed. Main "
        "checks the count at the end.",
        law="Two crumbs count as two.",
        why="Through a proxy, each read and each write of an attribute is a message of its own. Both mice read 0, so "
        "both wrote 1.",
        fix="Give the tally a method that adds one. A call through a proxy is one message, and so one step.",
        suspect="Mouse",
    ),
)
