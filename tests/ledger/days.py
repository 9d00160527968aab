"""Wishes and days off: the taps that make them, and the pages that show them."""

import re

from tests.ledger.nurses import pick
from tests.ledger.reading import DAY, articles, forms_to, moment, spans
from tests.ledger.week import OVERTIME_AFTER_HOURS, SCHEDULER

HALVES = {"days": ["days"], "nights": ["nights"], "both": ["days", "nights"]}


def iso(day):
    return f"{moment(day * DAY):%F}"


def some_day(week):
    """Now and then it is one that has gone."""
    return week.random.randrange(max(week.ledger.now // DAY - 1, 0), 7)


def wish(week):
    name, day = pick(week, week.present), some_day(week)
    wish, part = pick(week, ["extra", "cannot", "cannot", "none"]), pick(week, HALVES)

    def tap():
        if done := week.send(name, f"/days/{iso(day)}/wish/", {"wish": wish, "part": part}):
            assert day >= week.ledger.now // DAY
            week.ledger.wish(name, day, wish, HALVES[part])
        return done

    return tap


def waiting(week):
    today = week.ledger.now // DAY
    asked = week.ledger.asked_off
    return [(name, days) for name, days in asked if days[-1] >= today and name in week.present]


def ask_off(week):
    name, first = pick(week, week.present), some_day(week)
    days = range(first, min(first + week.random.randint(1, 3), 7))

    def tap():
        if done := week.send(name, "/days-off/", {"first": iso(days[0]), "last": iso(days[-1])}):
            taken = {day for who, its in waiting(week) if who == name for day in its}
            assert not taken.intersection(days)
            assert days[0] >= week.ledger.now // DAY
            week.ledger.asked_off.append((name, days))
        return done

    return tap


def answer_off(week):
    """The scheduler approves or declines, or the nurse takes it back."""
    cards = articles(week.get(SCHEDULER, week.floor.url("days-off/")), "days-off")
    if not (found := pick(week, zip(waiting(week), cards, strict=True))):
        return None
    (name, days), (_, number, html) = found
    verb, ledger = pick(week, ["approve", "approve", "decline", "withdraw"]), week.ledger
    if verb == "approve" and week.has_floated(name, range(7 * DAY)):
        return None
    if verb == "withdraw":
        who, path, form = name, f"/days-off/{number}/withdraw/", {}
    else:
        who, [(path, form)] = SCHEDULER, forms_to(html, f"/{verb}/")
    shown = zip(form.get("seen", []), spans(html, '">{} <span'), strict=False)
    settled = [(state, minutes, week.random.random() < 0.2) for state, minutes in shown]
    form |= {f"settle-{state}": "cancel" for state, _, cancels in settled if cancels}

    def tap():
        if done := week.send(who, path, form):
            ledger.asked_off.remove((name, days))
        if done and verb == "approve":
            ledger.leave |= {(name, day) for day in days if day >= ledger.now // DAY}
            for _, minutes, cancels in settled:
                ledger.move(minutes, None) if cancels else ledger.vacate(minutes)
        return done

    def tap_unless_floated():
        return not (verb == "approve" and week.has_floated(name, range(7 * DAY))) and tap()

    tap_unless_floated.must_work = True
    return tap_unless_floated


ACTIONS = {wish: 2.5, ask_off: 1.2, answer_off: 1.5}


def month(week, name):
    ledger, html = week.ledger, week.get(name, "/mine/?from=2027-03-01")
    cells = dict(re.findall(r'<a href="/days/([\d-]+)/"(.*?)</a>', html, re.S))
    asked_off = {day for who, days in waiting(week) if who == name for day in days}
    for day in range(7):
        cell = cells[iso(day)]
        starts = [
            minutes
            for _, who, minutes in week.shifts
            if (who, week.workday_of(minutes.start)) == (name, day)
        ]
        # Hours after midnight that only continue the night have no mark of their own.
        ends = {hours.stop for hours in starts if hours.stop // DAY > day}
        starts = [hours for hours in starts if hours.start not in ends]
        here = cell.count(" shift.") - cell.count("</span><i>pending")
        has_floated = ledger.all_minutes_of(name) != ledger.minutes_of(name)
        assert here >= len(starts) if has_floated else here == len(starts)
        is_leave = "<b>time off" in cell
        assert is_leave == ((name, day) in ledger.leave) or (name, day) in week.unsure_of_leave
        if day >= ledger.now // DAY and not is_leave:
            assert ("time off" in cell) == (day in asked_off)
            if day not in asked_off:
                assert _wishes_in(cell) == _wishes_of(ledger, name, day)
    _hours_in(html, ledger.all_minutes_of(name))


def _wishes_in(cell):
    shown = re.findall(r'<i class="(\w+)">\w+\.(?: (days|nights))?</i>', cell)
    return {half: wish for wish, part in shown for half in HALVES[part or "both"]}


def _wishes_of(ledger, name, day):
    own = {half: ledger.wishes.get((name, day, half), "none") for half in HALVES["both"]}
    return {half: wish for half, wish in own.items() if wish != "none"}


def _hours_in(html, minutes):
    said = re.findall(r"That week: </span>([\d.]+) (h|min)(?:, including ([\d.]+) (h|min))?", html)
    worked, overtime = (
        sum(float(week[at] or 0) / (60 if week[at + 1] == "min" else 1) for week in said)
        for at in (0, 2)
    )
    rounding = len(said) / 8  # to the nearest quarter of an hour, in each week
    assert abs(worked - len(minutes) / 60) <= rounding
    assert abs(overtime - max(len(minutes) / 60 - OVERTIME_AFTER_HOURS, 0)) <= rounding


def queue(week):
    cards = articles(week.get(SCHEDULER, week.floor.url("days-off/")), "days-off")
    for (name, days), (*_, html) in zip(waiting(week), cards, strict=True):
        own = week.ledger.all_minutes_of(name)
        begun = {week.window_of(minute) for minute in own if minute <= week.ledger.now}
        affected = [minutes for _, who, minutes in week.shifts if who == name]
        affected = [minutes for minutes in affected if week.window_of(minutes.start) not in begun]
        assert f"<h3>{name}" in html
        assert spans(html, '">{} <span') == [
            minutes for minutes in affected if week.workday_of(minutes.start) in days
        ]


def all_views(week):
    return [*((month, name) for name in week.present), (queue,)]
