"""Install if need be, and run `frenzy` with these arguments: python scripts/play.py 15"""

import sys

from environment import become

become("-m", "frenzy_actors", *sys.argv[1:])
