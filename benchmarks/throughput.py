"""Claims a second across ten units, against the least that a signed-in write can cost."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.costs import win
from benchmarks.figures import Figure
from benchmarks.hospital import hospital

UNITS, ROUNDS = 10, 4
BARE_PER_CLAIM = 5


def measure():
    with hospital(units=UNITS) as site:
        site.serve("--no-worker")
        by_unit = [
            [(site.phone(taker), number) for number, taker in unit["claims"]] for unit in site.units
        ]
        bare, claims = [], []
        for _ in range(ROUNDS):
            bare.append(rate(by_unit, lambda phone, _: phone.tap("/bare/"), times=BARE_PER_CLAIM))
            claims.append(rate(by_unit, win))
            rate(by_unit, lambda phone, number: phone.undo(number))
    what = f"Bare updates ({max(bare):.0f} a second) to claims ({max(claims):.0f} a second)"
    yield Figure(what, max(bare) / max(claims), 8, "×")


def rate(by_unit, request, *, times=1):
    """Requests a second, with one always in flight for each unit."""
    queues = [[partial(request, *claim) for claim in claims] * times for claims in by_unit]
    began = time.perf_counter()
    with ThreadPoolExecutor(len(queues)) as pool:
        list(pool.map(lambda queue: [send() for send in queue], queues))
    return sum(map(len, queues)) / (time.perf_counter() - began)
