"""An import is part of one step, as far as it can be.

Only the first run imports a module, and later runs must have the same steps. So inside an import, an operation that
need not wait goes ahead with no step, and a sleep takes no time. One that must wait for another thread is a step as
usual, and patches/imports.py then keeps other importers of that module waiting.
"""

from ..steps import Op
from ..verbs import Verb

#: An import that sleeps more often than this is taken to be polling for another thread.
MOST_SLEEPS = 20


def goes_ahead(op: Op, timeout: float | None) -> bool:
    me = op.owner
    if op.gate is not None and not op.gate.open:
        me.import_sleeps += 1
        if (op.verb is not Verb.SLEEP and timeout != 0) or me.import_sleeps > MOST_SLEEPS:
            return False
        op.timed_out = True
    me.count -= 1  # so that the thread's later steps have the same names as in a run with no import
    return True
