"""Where one run has entered code that is not watched."""

from collections import defaultdict

from .foreign import is_among
from .site import AccessSite


class Unwatched:
    def __init__(self, watched: tuple[str, ...]) -> None:
        self._watched = watched
        #: The packages that were entered while another thread might have been running.
        self.entered: set[str] = set()
        #: For each site, the packages to watch if it races.
        self.packages: defaultdict[AccessSite, set[str]] = defaultdict(set)
        #: The sites whose accesses only stand for such a package's, and so need never be steps.
        self.stand_for_packages: set[AccessSite] = set()
        #: The sites that another thread could come into the middle of, where no step can be put.
        self.not_atomic: set[AccessSite] = set()
        #: The modules that were imported while another thread might have been running.
        self.imported: list[str] = []
        #: Why the run may have had accesses that are in no log.
        self.blind_spot: str | None = None

    def is_watched(self, package: str) -> bool:
        return is_among(self._watched, package)

    def cannot_see(self, site: AccessSite, why: str) -> None:
        self.blind_spot = self.blind_spot or f"{site.where.text} ({site.place}) {why}"
