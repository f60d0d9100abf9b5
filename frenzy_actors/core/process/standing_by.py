"""What Windows has in place of exec: a child does the work, and this process only waits for it."""

import ctypes
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence

#: `JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE`, and `SILENT_BREAKAWAY_OK` so that the child's own children are left alone.
_LIMITS = 0x2000 | 0x1000
_EXTENDED_LIMIT_INFORMATION = 9


def stand_by(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """The child's exit status. The console gives Ctrl-C to both, and it is the child's to answer."""
    for name in ("SIGINT", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: None)  # a child would inherit SIG_IGN
    with subprocess.Popen(command, env=environment, close_fds=False) as child:
        _end_with_this_process(child)
        status = child.wait()
    return ctypes.c_int(status).value  # Windows' statuses are unsigned


def _end_with_this_process(child: "subprocess.Popen[bytes]") -> None:
    """If Windows refuses, the child merely outlives a parent that is killed."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        information = (ctypes.c_uint32 * (36 if ctypes.sizeof(job) == 8 else 28))()
        information[4] = _LIMITS  # after two 64-bit limits on time
        kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, information, ctypes.sizeof(information))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(int(vars(child)["_handle"])))
