"""What one run shows about shared state."""

from ...core.engine import Race
from ...core.errors import printable
from ...core.origin import Origin, origin_of, origin_of_module
from .detection import find_races
from .log import MOST_IN_A_ROW, MOST_IN_A_RUN, Log
from .site import KEYS_OF


class Findings:
    def __init__(self, log: Log) -> None:
        self.races: set[Race] = set()
        self.incomplete_reason = log.unwatched.blind_spot and printable(log.unwatched.blind_spot)
        #: The packages to watch since they raced, and those that were entered while they might have.
        self.raced_in: set[str] = set()
        self.sees_lifetimes = log.sees_lifetimes
        self.entered = log.unwatched.entered
        #: The sites that were steps, and for each that it has found to race, the name of the race.
        self.stepped, self.new_races = log.stepped, dict[str, str]()
        #: The places at which later runs must switch threads, or log keys.
        self.discovered: set[str] = set()
        discover = self.discovered.add
        log.merge_crowds()
        for race in dict.fromkeys(find_races(log)):
            sites = race.first, race.second
            exempt = not all(site.name for site in sites)
            if not exempt:
                self.raced_in.update(*(log.unwatched.packages.get(site, ()) for site in sites))
            if not log.unwatched.stand_for_packages.isdisjoint(sites):
                continue
            if race.keyless and not exempt and not all(site.name in log.switch_points for site in sites):
                for site in race.keyless:
                    discover(KEYS_OF + site.name)
                if not all(map(log.wants_keys, race.keyless)):
                    continue
            first, second = sorted(site.place for site in sites)
            # What libraries do to files is worth a switch, but a list of their lines would tell the user nothing.
            is_told = not race.is_outside or all(origin_of(site.where.file) is Origin.USER for site in sites)
            if is_told and not race.guarded:
                self.races.add(Race(printable(race.name), (printable(str(first)), printable(str(second))), exempt))
            if exempt:
                continue
            for site in sites:
                discover(site.name)
                if site.name not in log.switch_points:
                    self.new_races[site.name] = printable(f"{race.name} ({site.place})")
            for site in log.unwatched.not_atomic.intersection(sites):
                self.incomplete_reason = self.incomplete_reason or printable(
                    f"{site.where.text} ({site.place}) races on {race.name}, and a thread can come into the middle "
                    "of it, where the search cannot"
                )
            if not race.controlled and all(site.name in log.switch_points for site in sites):
                self.incomplete_reason = (
                    f"threads race on {printable(race.name)} at an access that is no step ({first}); "
                    f"the limits are {MOST_IN_A_ROW} in a row and {MOST_IN_A_RUN:,} in a run"
                )
        for name in log.unwatched.imported:
            if origin_of_module(name) is Origin.USER:
                self.incomplete_reason = self.incomplete_reason or printable(
                    f"{name} is first imported beside other threads, which no later run can repeat; import it before"
                )
        #: What it did to state that outlasts it.
        self.changes, lost = log.lasting.changes(log.places, log.unrivalled, log.skipped_dicts)
        if lost is not None:
            site = lost.born[1]
            self.incomplete_reason = self.incomplete_reason or printable(
                f"{site.where.text} ({site.place}) changes an object that outlasts a run, and cannot be put back"
            )
