"""Makes watching as slow as a test needs, whatever the machine."""

from frenzy_actors.threads import real

__frenzy_unwatched__ = True


def slowed(method, seconds):
    def compute_first(*args, **kwargs):
        end = real.clock() + seconds
        while real.clock() < end:
            pass
        return method(*args, **kwargs)

    compute_first.__code__ = compute_first.__code__.replace(co_filename=method.__code__.co_filename)
    return compute_first
