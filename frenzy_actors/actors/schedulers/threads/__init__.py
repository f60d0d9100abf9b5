"""The scheduler for real threads. Begin with `scheduler.py`, which says what the other files do."""

from .scheduler import ThreadScheduler

__all__ = ["ThreadScheduler"]
