"""The errors that users are meant to read."""


class BadInput(Exception):
    """An argument or a file cannot be used. The text names the place and the cause."""


def printable(text: str) -> str:
    """Spell out control characters, so that text from a file cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def quoted(text: str, limit: int = 40) -> str:
    """A user's own words, short and harmless enough to repeat in an error."""
    return f"'{printable(text[:limit])}{'...' if len(text) > limit else ''}'"


def recordable(text: str, limit: int = 20_000) -> str:
    """Free text, such as an exception's, in a form that any trace can hold."""
    return (text if len(text) <= limit else f"{text[:limit]}...").encode(errors="backslashreplace").decode()
