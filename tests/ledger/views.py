"""Each place where the product says who works, held against the ledger."""

import re
from itertools import pairwise

from tests.ledger.ledger import VACANT, meet
from tests.ledger.reading import (
    articles,
    between,
    every_minute,
    forms_to,
    from_part,
    rows_of,
    spans,
    under,
)
from tests.ledger.week import OVERTIME_AFTER_HOURS


def same(shown, true):
    """Sets of minutes. pytest would take minutes to print how they differ."""
    extra, missing = sorted(shown - true), sorted(true - shown)
    assert (extra[:1] + extra[-1:], missing[:1] + missing[-1:]) == ([], [])


def ahead(week, minutes):
    return {minute for minute in minutes if minute >= week.ledger.now}


def export(week):
    ledger, in_trades = week.ledger, week.ledger.in_trades
    if week.in_trades - in_trades:
        week.floor.work("rejoin_leftovers")  # a worker does so within a minute
    week.in_trades = in_trades
    week.export()
    same({(m, name) for _, name, minutes in week.shifts for m in minutes}, {*ledger.works.items()})
    for (_, name, minutes), (_, other, later) in pairwise(week.shifts):
        if (name, minutes.stop) == (other, later.start):
            assert {minutes[0], later[0]} & in_trades, "pieces rejoin"


def texts(week):
    for name in week.present:
        same(ahead(week, week.believes[name]), ahead(week, week.ledger.all_minutes_of(name)))


def open_shifts(week, name):
    """As a poll, from a page that has been open all week."""
    ledger, own = week.ledger, week.ledger.minutes_of(name)
    shown = week.on_screen.setdefault(name, {})
    html = week.get(name, "/", data={"shown": " ".join(shown)}, headers={"HX-Request": "true"})
    on_offer, own_posts = set(), set()
    for state, number, card in articles(html, "posting"):
        shown[f"posting-{number}"] = None
        minutes = ahead(week, spans(card)[0])
        giver = re.search(r'class="hint">RN · ([^<]*)', card)[1]
        giver = {"Your shift": name, "You posted it": name, "Open shift": VACANT}.get(giver, giver)
        still_givers = {minute for minute in minutes if ledger.works.get(minute) == giver}
        if state in {"takeable", "blocked", "for_trade", "declined", "has_bid"}:
            same(still_givers, minutes)
            on_offer |= minutes
        elif state == "own":
            own_posts |= minutes
        elif state == "won":
            same(minutes & own, minutes)
        elif state == "waiting":
            same(minutes & ledger.asked_by(name), minutes)
        elif state == "taken":
            same(still_givers - ledger.asked_for, set())
        elif state == "cancelled":
            same(minutes & ledger.works.keys(), set())
        elif state in {"withdrawn", "expired"}:
            same(still_givers & ledger.posted, set())
    same(on_offer, ledger.posted - own)
    same(ledger.posted & own - own_posts, set())
    _trades_on(week, name, html, shown)


def _trades_on(week, name, html, shown):
    proposed = [trade for trade in week.ledger.proposed if name in (trade.proposer, trade.asked)]
    for _, number, card in articles(html, "trade"):
        if not (trade := shown.get(f"trade-{number}")):
            mine, theirs = spans(card)[:: 1 if "offered you" in card else -1]
            [trade] = [
                candidate
                for candidate in proposed
                if (candidate.mine, candidate.theirs) == (mine, theirs)
            ]
            shown[f"trade-{number}"] = trade
        assert f'data-item="{trade.outcome}"' in card
    assert set(proposed) <= set(shown.values())


def my_shifts(week, name):
    ledger, html = week.ledger, week.get(name, "/mine/")
    own = ahead(week, ledger.minutes_of(name))
    listed = every_minute(spans(html, '<span class="hint">{} · '))
    same(ahead(week, listed), ahead(week, ledger.all_minutes_of(name)))
    withdrawable = every_minute(
        from_part(form["part"][0]) for _, form in forms_to(html, "/withdraw/")
    )
    requested = every_minute(request.minutes for request in ledger.requests)
    in_return = every_minute(request.in_return for request in ledger.requests)
    # A trade offer is withdrawn from its own card.
    posted = {minute for minute, offer in ledger.offered.items() if not offer.is_private}
    same(withdrawable - in_return, own & (posted | requested) - in_return)
    waiting = spans(under(html, "Pending, not yours yet"), "<span><strong>{}")
    claimed = {request.minutes for request in ledger.requests if request.taker == name}
    in_trade = {
        request.in_return
        for request in ledger.requests
        if request.in_return and ledger.works.get(request.minutes[-1]) == name
    }
    assert set(waiting) == claimed | in_trade


def feed(week, name):
    text = week.get(name, f"/feed/{week.nurses[name].feed_token}/shifts.ics")
    events = re.findall(r"DTSTART:(\w+).*?DTEND:(\w+).*?STATUS:(\w+)", text, re.S)
    confirmed, tentative = (
        every_minute(between(*times) for *times, status in events if status == wanted)
        for wanted in ("CONFIRMED", "TENTATIVE")
    )
    same(confirmed, week.ledger.all_minutes_of(name))
    same(tentative, week.ledger.asked_by(name))


def board(week):
    ledger, html = week.ledger, week.get(None, week.floor.url("board/?from=2027-03-01"))
    holes = [spans(card)[0] for state, _, card in articles(html, "shift") if "bad" in state]
    vacant = ledger.minutes_of(VACANT)
    same(ahead(week, every_minute(holes)), ahead(week, vacant))
    requests = {spans(card, "<strong>{}")[0] for *_, card in articles(html, "request")}
    assert requests == {request.minutes for request in ledger.requests}
    same(
        ahead(week, every_minute(spans(html.partition('id="postings"')[2].partition("</ul>")[0]))),
        ledger.posted,
    )
    on_now = [name.strip() for name in re.findall(r'/shifts/\d+/">([^<]*)', under(html, "On now"))]
    assert on_now == [
        ledger.works[minute] or "Open shift" for minute in {ledger.now} & ledger.works.keys()
    ]

    counts = [tuple(map(int, figures)) for figures in re.findall(r"<b>(\d+)/(\d+)</b>", html)]
    shifts = [its for window in week.windows if (its := ledger.works.keys() & window)]
    short = [minutes for minutes in shifts if (ahead(week, minutes) or minutes) & vacant]
    assert sum(needed for _, needed in counts) == len(shifts)
    assert sum(needed - scheduled for scheduled, needed in counts) == len(short)


def to_enter(week):
    rows = rows_of(week.get(None, week.floor.url("to-enter.csv")))
    removed, added = (
        {(m, row[at]) for row in rows if row[at] for m in between(*row[at + 1 : at + 3])}
        for at in (2, 5)
    )
    to_remove, to_add = week.ledger.to_enter()
    same(removed - added, to_remove)
    same(added - removed, to_add)
    differing = {week.window_of(minute) for minute, _ in to_remove | to_add}
    for row in rows:
        assert any(
            meet(minutes, between(*(row[3:5] if row[2] else row[6:8]))) for minutes in differing
        )


def report(week):
    ledger, html = week.ledger, week.get(None, week.floor.url("report/"))
    figures = dict(re.findall(r"<h2>([^<]*) <b>([^<]*)</b>", html))
    stands = ledger.works.keys() | {minute for minute, _ in ledger.floated}
    for window, name in week.typed_in.items():  # it counts as rostered, as it stands
        ledger.rostered |= {minute: name if minute in stands else VACANT for minute in window}
    added = ledger.added_overtime(after=OVERTIME_AFTER_HOURS * 60) / 60
    assert abs(float(figures["Overtime added"].removesuffix(" h")) - added) < 0.051
    if shares := ledger.shares_covered():
        assert abs(int(figures["Open shifts filled"][:-1]) - 100 * sum(shares) / len(shares)) < 0.51
    elif shares is not None:
        assert figures["Open shifts filled"] == "None yet"


def all_views(week):
    """Other than the export and the texts, as a function and its further arguments."""
    own = [(view, name) for view in (open_shifts, my_shifts, feed) for name in week.present]
    return [*own, (board,), (to_enter,), (report,)]
