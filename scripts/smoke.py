"""Try each command once, as a user would. This is how the project is checked on Windows, where CI does not run.

    python scripts/smoke.py [--here] [NAME ...]

It opens each game's window for a few seconds. NAME picks checks, and --here uses this Python as it is, without
making .venv, as is needed under Wine. There, run `winecfg -v win10` first: Python's process pool hangs if Wine
reports Windows 7.
"""

import argparse
import os
import platform
import shutil
import sys
import tempfile
import time
from pathlib import Path

from environment import ROOT, become


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--here", action="store_true")
    parser.add_argument("names", nargs="*", metavar="NAME")
    arguments = parser.parse_args()
    if not arguments.here:
        become(__file__, "--here", *arguments.names, extra="dev")

    from smoke_checks import checks, threads  # noqa: F401 (importing them fills CHECKS)
    from smoke_checks.commands import CHECKS, Skipped

    if unknown := set(arguments.names) - CHECKS.keys():
        parser.error(f"there is no check {', '.join(unknown)}; the checks are {', '.join(CHECKS)}")
    print(f"Python {platform.python_version()} on {platform.platform()}", flush=True)
    verdicts = []
    for name in arguments.names or CHECKS:
        began, verdict, reason = time.monotonic(), "passed", ""
        # A space and an accent in the path, as in many a Windows user's home.
        with tempfile.TemporaryDirectory(prefix="frenzy smoké ", ignore_cleanup_errors=True) as folder:
            # copyfile, since the default calls a function that Wine 8 lacks.
            shutil.copytree(ROOT / "examples", Path(folder, "examples"), copy_function=shutil.copyfile)
            os.environ["FRENZY_HOME"] = str(Path(folder, "home"))
            os.chdir(folder)
            try:
                CHECKS[name]()
            except Skipped as why:
                verdict, reason = "skipped", f": {why}"
            except Exception as error:
                verdict, reason = "FAILED", f"\n{type(error).__name__}: {error}"
            finally:
                os.chdir(ROOT)
        verdicts.append(verdict)
        line = f"{verdict:<8}{name} ({time.monotonic() - began:.0f} s){reason}"
        print(line.encode("ascii", "backslashreplace").decode(), flush=True)
    print(", ".join(f"{verdicts.count(verdict)} {verdict.lower()}" for verdict in ("passed", "FAILED", "skipped")))
    return int("FAILED" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
