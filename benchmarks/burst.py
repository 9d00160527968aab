"""Two hundred nurses tap Claim on one shift at once."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPException
from statistics import median
from typing import NamedTuple

import requests

from benchmarks.figures import Figure
from benchmarks.hospital import hospital
from benchmarks.release import RELEASE, exported
from tests.support.installation import weeks_ahead

NURSES, ROUNDS = 200, 6
WON, LOST = "Claimed. The shift is yours.", "Someone else just claimed this shift."
SIGN_IN = """
from benchmarks.seeding import READER, session_of
print(*map(session_of, Person.objects.filter(memberships__role__name="RN").exclude(name=READER)))
"""


class Burst(NamedTuple):
    answers: list[str | None]  # None for an error or a time-out
    slowest: float  # in seconds
    slowest_health_check: float


class Crowd:
    """A unit of 300 has enough RNs, and each has a connection open."""

    def __init__(self, site):
        self.site = site
        site.serve()
        site.wait_for_offers()
        self.shift_ids = add_shifts_that_anyone_can_take(site.installation)
        self.phones = list(map(site.phone, site.installation.python(SIGN_IN).split()[:NURSES]))
        assert len(self.phones) == NURSES

    def race(self, turn):
        """Race for a nurse's post, or on every other turn for the open shift of a sick call."""
        who, action = [("reader", "post"), ("charge", "sick")][turn % 2]
        shift_id, installation = self.shift_ids[turn], self.site.installation
        self.site.phone_of(who).submit(f"/shifts/{shift_id}/{action}/")
        [(number,)] = installation.query(
            "SELECT number FROM claims_posting WHERE shift_id = %s", shift_id
        )
        self.site.wait_for_offers()
        return self.tap(f"/postings/{number}/claim/")

    def tap(self, path):
        for phone in self.phones:
            phone.get("/healthz")  # This opens its connection.
        began = []
        gate = threading.Barrier(NURSES + 1, action=lambda: began.append(time.perf_counter()))
        with ThreadPoolExecutor(NURSES) as threads:
            taps = [threads.submit(timed, gate, partial(phone.tap, path)) for phone in self.phones]
            gate.wait()
            checks = [self.time_health_check()]
            while not all(tap.done() for tap in taps):
                checks.append(self.time_health_check())
        answers, times = zip(*(tap.result() for tap in taps), strict=True)
        return Burst(answers, max(times) - began[0], max(checks))

    def time_health_check(self):
        time.sleep(0.1)
        began = time.perf_counter()
        is_healthy = requests.get(f"{self.site.installation.url}/healthz", timeout=60).ok
        return time.perf_counter() - began if is_healthy else float("inf")


def add_shifts_that_anyone_can_take(installation):
    """Give one nurse a shift in each of some weeks after the schedule ends. Return their ids."""
    rows = [f"Denise Carter,{weeks_ahead(12 + week)},07:00,19:30" for week in range(ROUNDS)]
    (installation.folder / "later.csv").write_text("\n".join(["name,date,start,end", *rows]))
    installation.run("import_roster", "later.csv", "--unit", "Unit 1")
    newest = installation.query("SELECT id FROM roster_shift ORDER BY id DESC LIMIT %s", ROUNDS)
    return [shift_id for (shift_id,) in newest]


def timed(gate, tap):
    gate.wait()
    try:
        return tap(), time.perf_counter()
    except (AssertionError, OSError, HTTPException):
        return None, time.perf_counter()


def measure():
    with (
        exported(RELEASE) as release,
        hospital(units=1, times=5) as current,
        hospital(units=1, times=5, source=release) as released,
    ):
        crowd, earlier_crowd = Crowd(current), Crowd(released)
        crowd.tap("/bare/")  # This opens the site's database connections.
        earlier_crowd.tap("/bare/")
        rounds = [
            (crowd.tap("/bare/"), crowd.race(turn), earlier_crowd.race(turn))
            for turn in range(ROUNDS)
        ]
    bare, races, earlier_races = zip(*rounds, strict=True)

    def count(race, words):
        return sum(words in answer for answer in race.answers if answer)

    is_wrong = [(count(race, WON), count(race, LOST)) != (1, NURSES - 1) for race in races]
    yield Figure(f"Burst: races of {ROUNDS} without one winner and 199 told", sum(is_wrong), 0)
    yield Figure("Burst: errors", sum(race.answers.count(None) for race in races), 0)
    slowest, at_best, before = (
        median(burst.slowest for burst in bursts) for bursts in (races, bare, earlier_races)
    )
    what = f"Burst: slowest answer ({1000 * slowest:.0f} ms)"
    yield Figure(f"{what}, to bare views ({1000 * at_best:.0f})", slowest / at_best, 2, "×")
    yield Figure(f"{what}, to {RELEASE} ({1000 * before:.0f})", slowest / before, unit="×")
    for name, bursts, target in ("", races, 2000), (f" of {RELEASE}", earlier_races, None):
        check = max(burst.slowest_health_check for burst in bursts)
        yield Figure(f"Burst: slowest /healthz{name}", 1000 * check, target, "ms")
