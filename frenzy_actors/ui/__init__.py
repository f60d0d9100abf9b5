"""The view actors, their widgets and one scene a game. The only package that imports pygame."""

import os

# pygame and SDL read these when they load, so they are set before any module here imports them.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
