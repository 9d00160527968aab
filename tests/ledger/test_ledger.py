"""Random taps and replies, each checked against a ledger that shares no code with the product."""

import os

import pytest

from tests.ledger import charge, days, filling, nurses, views
from tests.ledger.week import Week

STEPS = 50
SEEDS = range(*map(int, os.environ.get("LEDGER_SEEDS", "0-1").split("-")))
# Each step reads the export, the texts and this many of the pages, drawn by lot.
PAGES = int(os.environ.get("LEDGER_PAGES", "8"))
ACTIONS = nurses.ACTIONS | charge.ACTIONS | days.ACTIONS | filling.ACTIONS


def step(week, held):
    """Sends one tap: mostly a fresh one, or else one from an old page, or one that was sent."""
    is_fresh = not held or week.random.random() < 0.8
    while is_fresh:
        [action] = week.random.choices(list(ACTIONS), list(ACTIONS.values()))
        if action is charge.wait:
            return action(week)
        if tap := action(week):
            held.append((action.__name__, tap))
            if week.random.random() < 0.85:
                break
    name, tap = held[-1] if is_fresh else week.random.choice(held[-4:])
    print(week.ledger.now, name, "fresh" if is_fresh else "stale", end=" ")
    is_done = bool(tap())
    print(is_done)
    assert is_done or not (is_fresh and getattr(tap, "must_work", False))
    week.happened[name] += is_done
    return None


def check(week):
    week.hear()
    views.export(week)
    views.texts(week)
    every = views.all_views(week) + days.all_views(week) + filling.VIEWS
    for view, *arguments in week.drawing.sample(every, min(PAGES, len(every))):
        view(week, *arguments)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_page_and_text_agrees_with_the_ledger_after_every_step(floor, seed):
    week, held = Week(floor, seed), []

    for _ in range(STEPS):
        step(week, held)
        check(week)

    assert sum(week.happened.values()) > STEPS / 5
