"""Runs a command, presses Ctrl-C once a file has content, and exits as the command does: ctrl_c.py FILE COMMAND...

Ctrl-C reaches every process in a console or a process group, so start this in one of its own.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda number, frame: None)  # unlike SIG_IGN, the command does not inherit this
    ready = Path(sys.argv[1])
    with subprocess.Popen(sys.argv[2:], stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr) as command:
        while command.poll() is None and not (ready.exists() and ready.stat().st_size):
            time.sleep(0.05)
        if sys.platform == "win32":
            os.kill(0, signal.CTRL_C_EVENT)
        else:
            os.killpg(0, signal.SIGINT)
        try:
            sys.exit(command.wait(60))
        finally:
            command.kill()
