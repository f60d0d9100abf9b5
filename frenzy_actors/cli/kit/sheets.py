"""CSV files for a spreadsheet, in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import BadInput, printable
from ...trace.output import save_export

#: The most that a spreadsheet keeps in one cell.
LONGEST_CELL = 32_000
#: Where a spreadsheet could see a formula begin. One that splits on semicolons or tabs does not see our quotes, so to
#: it a cell also begins after each of those, and after each line break.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=(?:"|[^\S\t\r\n])*[=+\-@])|^(?=\s+[=+\-@])')


@dataclass(frozen=True)
class Sheet:
    #: The command that writes it.
    command: str
    columns: Sequence[str]

    def check(self, path: Path) -> None:
        """Refuse now, and not once the work has been done."""
        if not path.absolute().parent.is_dir() or path.is_dir():
            raise BadInput(printable(f"{path}: cannot write the sheet there"))
        if path.is_file() and path.stat().st_size and not self._is_ours(path):
            raise BadInput(printable(f"{path} exists, and is no sheet that {self.command} wrote. It is left as it is"))

    def write(self, path: Path, rows: Iterable[Iterable[str | float | None]]) -> None:
        """With a byte-order mark, without which Excel does not read UTF-8."""
        writer = csv.writer(text := io.StringIO())
        writer.writerow(self.columns)
        writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        save_export(path, [text.getvalue().encode("utf-8-sig", "replace")], self._is_ours)

    def _is_ours(self, path: Path) -> bool:
        """One with a column added is the teacher's own work."""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.readline(200).strip() == ",".join(self.columns)


def _as_text(cell: str) -> str:
    return _FORMULA.sub("'", cell[:LONGEST_CELL])[:LONGEST_CELL]
