"""What one request costs on a quiet site."""

import time
from functools import partial
from typing import NamedTuple

BATCHES, BATCH = 9, 25


class Cost(NamedTuple):
    """The mean for a batch of requests made one after another, in milliseconds."""

    cpu: float
    elapsed: float


def least(costs):
    """Whatever else the machine does can only add to a cost, so the cheapest batch is truest."""
    return Cost(*map(min, zip(*costs, strict=True)))


def cost_of(hospital, requests):
    cpu_before, elapsed = hospital.cpu_seconds(), 0
    for request in requests:
        hospital.touch_unit()
        began = time.perf_counter()
        request()
        elapsed += time.perf_counter() - began
    cpu = hospital.cpu_seconds() - cpu_before
    return Cost(1000 * cpu / len(requests), 1000 * elapsed / len(requests))


def page_batch(hospital, path, *, as_the="reader"):
    return cost_of(hospital, [partial(hospital.phone(hospital.units[0][as_the]).get, path)] * BATCH)


def claim_batch(hospital):
    """They are undone afterwards, unmeasured, so that the next batch has postings to win."""
    claims = [(hospital.phone(taker), number) for number, taker in hospital.units[0]["claims"]]
    cost = cost_of(hospital, [partial(win, *claim) for claim in claims])
    for phone, number in claims:
        phone.undo(number)
    return cost


def win(phone, number):
    assert phone.claim(number)


# In this order, since claims leave texts waiting, and with no worker the board would flag them.
REQUESTS = {
    "Open": partial(page_batch, path="/"),
    "My shifts": partial(page_batch, path="/mine/"),
    "Board": partial(page_batch, path="/board/", as_the="charge"),
    "A winning claim": claim_batch,
}
