"""Floats, call-offs, census changes, on-call, time off, parts and undo all meet on one shift.

After each step, the board, House, the scheduler's grid and the API must give the ledger's count.
"""

import os
import re
from random import Random

import pytest

from tests.ledger.night import HOURS
from tests.ledger.night_taps import ACTIONS
from tests.ledger.one_night import OneNight
from tests.ledger.reading import DAY, SPAN, between, span
from tests.support.floor import THU, WED

STEPS = 50
SEEDS = range(*map(int, os.environ.get("NIGHT_SEEDS", "0-1").split("-")))
# A long search gets further if it reads each page at only this share of the steps.
PAGES = float(os.environ.get("NIGHT_PAGES", "1"))
FIRST_MINUTE = 2 * DAY + 19 * 60


def hours_in(minutes):
    return [hour for hour in HOURS if FIRST_MINUTE + 60 * hour in minutes]


def assert_is_the_tightest(shown, counts):
    scheduled, needed = map(int, shown)
    assert (scheduled, needed) in counts.values()
    assert scheduled - needed == min(held - wanted for held, wanted in counts.values())


def counts_ahead(night, unit):
    counts = night.ledger.counts(unit.name)
    return {hour: counts[hour] for hour in night.ledger.ahead()}


def shortages(counts):
    return {hour: wanted - held for hour, (held, wanted) in counts.items() if held < wanted}


def the_api(night, unit):
    path = f"/api/v1/units/{unit.pk}/coverage"
    shown = {
        hour: (item["scheduled"], item["needed"])
        for item in night.program.read(path, **{"from": WED, "to": THU})["items"]
        for hour in hours_in(between(item["start"], item["end"]))
        if item["role"] == "RN"
    }
    assert shown == night.ledger.counts(unit.name)


def the_board(night, unit):
    html, counts = night.manager.get(f"/units/{unit.pk}/board/").text, counts_ahead(night, unit)
    assert set(map(int, re.findall(r'id="call-off-(\d+)"', html))) == {
        waiting.number
        for waiting in night.ledger.call_offs
        if any(piece.row.unit == unit for piece in night.pieces_called_off(waiting))
    }
    if night.ledger.now < 9:  # After 4a, the two weeks start with Thursday.
        row = html.partition(">Wed Mar 3</a></th>")[2].partition("</tr>")[0]
        assert_is_the_tightest(*re.findall(r"RN <b>(\d+)/(\d+)</b>", row), counts)
    gaps = re.findall(rf'<p class="wrong">(\d+) short ({SPAN})</p>', html)
    shown = {hour: int(short) for short, hours in gaps for hour in hours_in(span(hours))}
    shown = {hour: shown[hour] for hour in shown.keys() & counts}
    if night.ledger.now not in HOURS:
        assert shown == shortages(counts)
    else:  # The crew that is on now shows only the gap that it is in.
        assert shown.items() <= shortages(counts).items()
        on_now = re.search(r"<h3>RN .*?>(\d+) of (\d+)<", html.partition("On now")[2])
        assert tuple(map(int, on_now.groups())) == counts[night.ledger.now]


def the_grid(night, unit):
    html = night.manager.get(f"/units/{unit.pk}/schedule/", {"from": WED}).text
    row = html.partition(">RN nights</th>")[2].partition("</tr>")[0]
    sunday_first = re.findall(r"<td[^>]*>([^<]*)", row)
    assert_is_the_tightest(sunday_first[3].strip().split("/"), counts_ahead(night, unit))


def the_house(night, unit):
    html, now = night.manager.get("/house/").text, night.ledger.now
    ours = html.partition(f">{unit.name}</a></h2>")[2].partition("</section>")[0]
    counts = counts_ahead(night, unit)
    gaps = re.findall(rf"(\d+) RN short ({SPAN}) \((\d+)/(\d+)\)", ours)
    for _, hours, *figures in gaps:
        for hour in night.ledger.ahead(hours_in(span(hours))):
            assert tuple(map(int, figures)) == counts[hour]
    soon = [short for hour, short in shortages(counts).items() if hour < now + 12]
    assert [int(short) for short, *_ in gaps[:1]] == sorted(soon)[-1:]
    if now in HOURS:
        assert tuple(map(int, re.search(r"RN (\d+)/(\d+)", ours).groups())) == counts[now]


def step(night):
    changes, done = len(night.ledger.changes), None
    while done is None:
        [action] = night.random.choices(list(ACTIONS), list(ACTIONS.values()))
        done = action(night)
    if len(night.ledger.changes) > changes:
        assert night.undo_path, "Every change offers its undo."
        night.ledger.changes[-1].undo_path = night.undo_path
    night.happened[action.__name__] += done
    night.read_pieces()
    print(night.ledger.now, action.__name__, done, [piece[1:] for piece in night.pieces])


@pytest.mark.parametrize("seed", SEEDS)
def test_every_count_agrees_with_the_ledger_after_every_step(floor, seed):
    night = OneNight(floor, seed)
    night.program, drawing = floor.program(), Random(seed)

    for _ in range(STEPS):
        step(night)
        assert night.cells_in_the_database().items() ^ night.ledger.standing.items() == set()
        unit = drawing.choice(list(night.units.values()))
        the_api(night, unit)
        for page in (the_board, the_house, the_grid):
            if drawing.random() < PAGES:
                page(night, unit)

    assert sum(night.happened.values()) > STEPS / 5
