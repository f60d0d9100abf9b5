"""Install if need be, and run ruff, mypy, the import check and pytest. Arguments go to pytest."""

import os
import subprocess
import sys

from environment import PYTHON, ROOT, prepare

prepare("dev")
# The tests start hundreds of Pythons, and without cached bytecode each would compile the package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
CHECKS: dict[str, list[object]] = {
    "ruff": [PYTHON, "-m", "ruff", "check", "."],
    "format": [PYTHON, "-m", "ruff", "format", "--check", "."],
    "mypy": [PYTHON, "-m", "mypy"],
    "imports": [PYTHON.with_name("lint-imports"), "--no-logo"],
    "pytest": [PYTHON, "-m", "pytest", "-q", "-n", "3", *sys.argv[1:]],
}
failed = []
for name, command in CHECKS.items():
    print(f"== {name}", flush=True)
    if subprocess.call([str(word) for word in command], cwd=ROOT):
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
