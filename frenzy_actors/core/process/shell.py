"""Commands that we print for users to paste."""

import re
import shlex
import sys


def shell_words(*words: object) -> str:
    """A command that can be pasted into this system's shell: cmd.exe on Windows, and otherwise any POSIX one."""
    quote = _quote_for_cmd if sys.platform == "win32" else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def _quote_for_cmd(word: str) -> str:
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # Quotes do not stop cmd.exe from expanding %NAME%, so each % of a pair is escaped between quoted parts.
    parts = word.split("%") if word.count("%") > 1 else [word]
    # A backslash is special only before a quote. A doubled quote, unlike \", leaves cmd.exe inside the string.
    escaped = (re.sub(r'(\\+)(?="|\Z)', r"\1\1", part).replace('"', '""') for part in parts)
    return "^%".join(f'"{part}"' if part or not word else "" for part in escaped)
