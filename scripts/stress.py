"""Install if need be, and run `frenzy stress` with these arguments."""

import sys

from environment import become

become("-m", "frenzy_actors", "stress", *sys.argv[1:])
