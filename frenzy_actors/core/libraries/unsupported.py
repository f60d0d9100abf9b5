"""What to say when a library has dropped a private name that we count on."""

from ..errors import BadInput


def unsupported(library: str, name: str, known_to_work: str) -> BadInput:
    """`library` is named as it is installed."""
    from importlib import metadata  # only now, since it is slow to load

    try:
        installed = f"{library} {metadata.version(library)}"
    except metadata.PackageNotFoundError:
        installed = f"this {library}"
    return BadInput(f"{installed} has no {name}, which Frenzy Actors needs; run: pip install {known_to_work}")
