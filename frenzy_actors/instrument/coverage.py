"""Notices a race that only an early run could have, since its state was not put back."""

from .races.findings import Findings


class Coverage:
    def __init__(self) -> None:
        #: The accesses that raced in one run, and that no later run has made.
        self._unrepeated: dict[str, str] = {}

    def add(self, findings: Findings) -> None:
        self._unrepeated = {
            site: race for site, race in (self._unrepeated | findings.new_races).items() if site not in findings.stepped
        }

    def incomplete_reason(self) -> str | None:
        for race in self._unrepeated.values():
            return f"threads raced on {race} in an early run only, so that state outlasts a run and must be reset"
        return None
