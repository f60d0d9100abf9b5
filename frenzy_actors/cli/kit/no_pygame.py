"""Only a window needs pygame, so every command loads it late, and does without it where it can."""

NO_PYGAME = "a window needs pygame-ce, which is missing or cannot be loaded. Run: pip install pygame-ce"


def is_about_pygame(error: ImportError) -> bool:
    """Whether pygame was not found, or failed in its own imports, as it does when it lacks a library."""
    import traceback

    modules = [error.name, *(frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__))]
    return any(str(module).partition(".")[0] == "pygame" for module in modules)
