"""What one request costs on a quiet site."""

import time
from dataclasses import dataclass, field
from functools import partial
from statistics import median

WARM_UP, REQUESTS, CLAIM_ROUNDS = 10, 100, 4


@dataclass
class Cost:
    """Totals over any number of batches, so that two sites can be measured turn about."""

    cpu_seconds: float = 0
    waits: list = field(default_factory=list)

    @property
    def cpu_ms(self):
        return 1000 * self.cpu_seconds / len(self.waits)

    @property
    def median_ms(self):
        return 1000 * median(self.waits)

    def add(self, hospital, requests):
        cpu_before = hospital.cpu_seconds()
        for request in requests:
            began = time.perf_counter()
            request()
            self.waits.append(time.perf_counter() - began)
        self.cpu_seconds += hospital.cpu_seconds() - cpu_before
        return self


def cost_of_page(hospital, session, path, cost=None, *, requests=REQUESTS):
    visit = partial(hospital.phone(session).get, path)
    Cost().add(hospital, [visit] * WARM_UP)
    return (cost or Cost()).add(hospital, [visit] * requests)


def cost_of_claims(hospital, cost=None, *, rounds=CLAIM_ROUNDS):
    """Each round is undone, unmeasured, so that the next has postings to win."""
    cost = cost or Cost()
    claims = [(hospital.phone(taker), number) for number, taker in hospital.units[0]["claims"]]
    for counted in [Cost(), *[cost] * rounds]:
        counted.add(hospital, [partial(win, *claim) for claim in claims])
        for phone, number in claims:
            phone.undo(number)
    return cost


def win(phone, number):
    assert phone.claim(number)
