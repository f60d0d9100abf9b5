"""Measure the games' difficulty with their bots, in virtual time, and print the tables that the manual gives."""

import subprocess
import sys

from environment import PYTHON, ROOT, prepare

prepare("dev")
sys.exit(subprocess.call([str(PYTHON), str(ROOT / "scripts" / "playtests.py"), *sys.argv[1:]]))
