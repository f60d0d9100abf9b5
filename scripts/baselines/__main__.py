"""Runs one baseline and prints its figures: NAME ENEMIES SECONDS [tuned]."""

import importlib
import json
import os
import sys
from contextlib import nullcontext

from frenzy_actors.core.process.tuning import one_core, tune_process
from frenzy_actors.games.frenzy.stress import default_size

name, enemies, seconds, *tuned = sys.argv[1:]
if tuned:
    tune_process()
with one_core() if tuned else nullcontext():
    baseline = importlib.import_module(f".{name}", __package__)
    figures = baseline.run(int(enemies), default_size(int(enemies)), float(seconds))
print(json.dumps(figures), flush=True)
os._exit(0)  # stopping thousands of busy threads can take minutes, and is not what is measured
