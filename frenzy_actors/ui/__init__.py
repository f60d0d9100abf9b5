"""The view actors and every other screen. The only package that imports pygame."""

import os

# pygame and SDL read these when they load, so they are set before any module here imports them.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
# blessed asks the terminal questions when it starts, and would wait 5 s for each that goes unanswered.
os.environ.setdefault("BLESSED_QUERY_TIMEOUT_SECONDS", "0.4")
