"""Measure the project against its targets: python scripts/benchmark.py [SECTION ...] [--runs N]"""

import os
import sys

from environment import ROOT, become

os.environ["PYTHONPATH"] = str(ROOT / "scripts")
for name in ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE"):  # measure Python as it comes
    os.environ.pop(name, None)
become("-m", "measuring", *sys.argv[1:], extra="benchmark")
