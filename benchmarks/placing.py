"""Place the rest: how long it takes, and how well it fills seeded floors."""

import json
import time
from pathlib import Path

from benchmarks.figures import Figure
from tests.support.installation import Installation

PEOPLE, FLOORS, TIMES = 60, 20, 4


def measure():
    with Installation() as installation:
        installation.run("migrate")
        report = installation.folder / "placing.json"
        code = f"from benchmarks.placing import place_all\nplace_all('{report}')"
        installation.python(code, timeout=3600)
        usual, larger = json.loads(report.read_text())
    seconds, left, spots, faults = zip(*usual, strict=True)
    yield Figure(
        f"Place the rest: slowest of {FLOORS} floors of {PEOPLE}", 1000 * max(seconds), 5000, "ms"
    )
    growth = sum(floor[0] for floor in larger) / sum(seconds[: len(larger)])
    yield Figure(f"Place the rest: time with {TIMES} times the staff", growth, TIMES, "×")
    yield Figure("Place the rest: rules broken", sum(faults), 0)
    yield Figure(f"Place the rest: spots left open, of {sum(spots):,}", sum(left), sum(spots) // 50)
    worst = max(1000 * count / total for count, total in zip(left, spots, strict=True))
    yield Figure("Place the rest: most left open on one floor, in 1,000", worst, 20)


def place_all(report):
    """Runs inside `shiftswap shell`."""
    from django.db import connection, transaction

    from claims.signup.proposals import place_the_rest
    from tests.support.signups import faults_in, seeded_period, spots_open

    def place(seed, people):
        with transaction.atomic():
            signup, scheduler = seeded_period(seed, people=people)
        connection.cursor().execute("ANALYZE")
        began = time.perf_counter()
        place_the_rest(by=scheduler, signup=signup)
        return time.perf_counter() - began, *spots_open(signup), len(faults_in(signup))

    usual = [place(seed, PEOPLE) for seed in range(FLOORS)]
    larger = [place(seed, TIMES * PEOPLE) for seed in range(5)]
    Path(report).write_text(json.dumps([usual, larger]))
