"""Remake the pictures in docs/pictures: python scripts/pictures.py [--no-plot]

The plot comes from the benchmark, which takes some minutes.
"""

import subprocess
import sys

from environment import PYTHON, ROOT, prepare

if sys.argv[1:] not in ([], ["--no-plot"]):
    sys.exit(__doc__)
prepare("dev")
FOLDER = ROOT / "docs" / "pictures"
subprocess.run([str(PYTHON), str(ROOT / "scripts" / "screenshots.py"), str(FOLDER)], check=True)
if not sys.argv[1:]:
    plot = ["throughput", "virtual", "--plot", str(FOLDER / "throughput.png")]
    subprocess.call([sys.executable, str(ROOT / "scripts" / "benchmark.py"), *plot])
