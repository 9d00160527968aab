"""What one request costs on a quiet site."""

import time
from functools import partial
from typing import NamedTuple

BATCHES, BATCH = 9, 15


class Cost(NamedTuple):
    """The mean for a batch of requests made one after another, in milliseconds."""

    cpu: float
    elapsed: float


def least(costs):
    """Whatever else the machine does can only add to a cost, so the cheapest batch is truest."""
    return Cost(*map(min, zip(*costs, strict=True)))


def turn_about(*batches, rounds=BATCHES):
    """The cost of each, measured in turn so that a slow minute slows them all alike."""
    return [*map(least, zip(*([run() for run in batches] for _ in range(rounds)), strict=True))]


def cost_of(hospital, requests, *, cold=False):
    cpu = elapsed = 0
    for request in requests:
        hospital.touch_units()
        if cold:
            hospital.empty_caches()
        cpu_before, began = hospital.cpu_seconds(), time.perf_counter()
        request()
        elapsed += time.perf_counter() - began
        time.sleep(0.002)  # the site tidies up after it has answered
        cpu += hospital.cpu_seconds() - cpu_before
    return Cost(1000 * cpu / len(requests), 1000 * elapsed / len(requests))


def page_batch(hospital, path, *, as_the="reader", cold=False, size=BATCH):
    get = partial(hospital.phone_of(as_the).get, path.format(**hospital.units[0]))
    return cost_of(hospital, [get] * size, cold=cold)


def claim_batch(hospital, *, cold=False):
    """They are undone afterwards, unmeasured, so that the next batch has postings to win."""
    claims = [(hospital.phone(taker), number) for number, taker in hospital.units[0]["claims"]]
    cost = cost_of(hospital, [partial(win, *claim) for claim in claims[:BATCH]], cold=cold)
    for phone, number in claims[:BATCH]:
        phone.undo(number)
    return cost


def win(phone, number):
    assert phone.claim(number)


# In this order, since claims leave texts waiting, and with no worker the board would flag them.
REQUESTS = {
    "Open": partial(page_batch, path="/"),
    "My shifts": partial(page_batch, path="/mine/"),
    "Board": partial(page_batch, path="/board/", as_the="charge"),
    "Find me a trade": partial(page_batch, path="/shifts/{readers_shift}/trades/"),
    "Schedule": partial(page_batch, path="/schedule/?from={first_day}", as_the="scheduler"),
    "A winning claim": claim_batch,
}
