"""Seven in the morning: every phone has Open up, and a hundred nurses race for shifts."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import compress
from statistics import median
from typing import NamedTuple

from benchmarks.figures import Figure, p95
from benchmarks.hospital import hospital
from benchmarks.release import RELEASE, exported

PHONES, EARLIER_PHONES, PHONES_A_UNIT = 1000, 500, 50
POLL_SECONDS, POLLS = 10, 4
RACES, RACES_FROM, RACES_FOR = 20, 20, 10
ROUNDS = 3


class Morning(NamedTuple):
    errors: int
    claim_p95: float
    polls_put_off: int
    megabytes: float


def measure():
    with (
        exported(RELEASE) as release,
        hospital(units=PHONES // PHONES_A_UNIT) as current,
        hospital(units=EARLIER_PHONES // PHONES_A_UNIT, source=release) as released,
    ):
        for site in (current, released):
            site.serve()
            site.wait_for_offers()
        rounds = [(run(current, turn), run(released, turn)) for turn in range(ROUNDS)]
    mornings, earlier = zip(*rounds, strict=True)
    now, before = (median(morning.claim_p95 for morning in runs) for runs in (mornings, earlier))

    yield Figure("Shift change: errors", sum(morning.errors for morning in mornings), 0)
    yield Figure(
        f"Shift change: claim, p95, with {PHONES:,} phones ({now:.0f} ms)"
        f" to {RELEASE} with {EARLIER_PHONES} ({before:.0f})",
        now / before,
        1,
        "×",
    )
    put_off = max(morning.polls_put_off for morning in mornings)
    yield Figure(f"Shift change: polls put off, of {PHONES * POLLS:,}", put_off)
    megabytes = max(morning.megabytes for morning in mornings)
    yield Figure("Shift change: memory of site and worker", megabytes, 550, "MB")


def run(site, turn):
    """Run one morning, and then undo its claims. The races are spread over all the units."""
    sessions = [session for unit in site.units for session in unit["sessions"][:PHONES_A_UNIT]]
    phones = list(map(site.phone, sessions))
    for phone in phones:
        phone.poll()
        phone.connection.close()  # or it would idle until the server closed it
    each = RACES // len(site.units)
    races = [race for unit in site.units for race in unit["races"][:each]]
    chance, began, errors = random.Random(turn), time.perf_counter() + 2, []

    def at(second, request, *arguments):
        """Return the answer, and the time from when it was due, so that no queueing is hidden."""
        time.sleep(max(began + second - time.perf_counter(), 0))
        try:
            return request(*arguments), 1000 * (time.perf_counter() - began - second)
        except (AssertionError, OSError, HTTPException) as error:
            errors.append(error)
            return None, float("inf")

    def keep_polling(phone, first):
        return [at(first + poll * POLL_SECONDS, phone.poll) for poll in range(POLLS)]

    with ThreadPoolExecutor(2 * len(phones)) as pool:
        for phone in phones:
            pool.submit(keep_polling, phone, chance.uniform(0, POLL_SECONDS))
        taps = {}
        for place, (number, racers) in enumerate(chance.sample(races, RACES)):
            second = RACES_FROM + RACES_FOR * place / RACES
            for racer in racers:
                taps[racer, number] = pool.submit(at, second, site.phone(racer).claim, number)
    won, waits = zip(*(tap.result() for tap in taps.values()), strict=True)
    assert (len(phones), len(taps)) == (PHONES_A_UNIT * len(site.units), 100)
    assert errors or won.count(True) == RACES
    for phone in phones:
        phone.connection.close()
    memory = sum(process.memory_info().rss for process in site.processes) / 1e6
    for racer, number in compress(taps, won):
        site.phone(racer).undo(number)
    site.wait_for_offers()
    return Morning(len(errors), p95(waits), sum(phone.times_put_off for phone in phones), memory)
