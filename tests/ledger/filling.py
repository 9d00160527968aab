"""Bids, answers, incentives, floats and low census, as taps against the ledger."""

import re
from html import unescape

from tests.ledger.charge import REASON, a_shift, tapping
from tests.ledger.ledger import VACANT, meet
from tests.ledger.nurses import cards, pick
from tests.ledger.reading import forms_to, hidden_in, rows_of, spans
from tests.ledger.week import SUPERVISOR


def bid_or_decline(week):
    name = pick(week, week.present)
    offered = [card for card in cards(week, name, "takeable", "has_bid") if "Open shift" in card[2]]
    if not (card := pick(week, offered)):
        return None
    number, minutes, html = card
    is_bidding = 'name="bid"' in html
    verb = "undo" if 'name="hand"' in html else pick(week, ["decline", *["claim"] * 3 * is_bidding])
    [(path, form)] = forms_to(html, f"/{verb}/")

    def tap():
        if says := week.send(name, path, form):
            hands = week.ledger.hands.setdefault(minutes, set())
            hands.add(name) if "Bid placed" in says else hands.discard(name)
            assert verb != "claim" or "Bid placed" in says
            week.answers.append((number, name, verb))
        return says

    return tap


def a_vacancy(week):
    pk = pick(
        week, (pk for pk, name, its in week.shifts if not name and its[-1] in week.ledger.posted)
    )
    return (pk, week.get(None, f"/shifts/{pk}/")) if pk else (None, "")


def log_a_call(week):
    _, html = a_vacancy(week)
    if not (found := pick(week, forms_to(html, "/calls/"))):
        return None
    (path, form), names = found, {str(person.pk): name for name, person in week.nurses.items()}
    outcome, minutes = pick(week, ["no answer", "declined", "accepted"]), spans(html)[0]
    if not (name := names.get(form["person"][0])):
        return None
    on_offer = [minute for minute in minutes if minute in week.ledger.offered]

    def tap():
        says = week.send(None, path, form | {"outcome": outcome})
        if "now works this shift" in says:
            week.ledger.move(
                week.ledger.ahead(range(on_offer[0], on_offer[-1] + 1)), name, fills=True
            )
        elif says and outcome == "declined":
            for hours, hands in week.ledger.hands.items():
                hands -= {name} if hours[-1] in minutes else set()
        return says

    return tap if len(on_offer) == len(minutes) else None


def raise_the_incentive(week):
    if not (found := re.search(r'href="(/postings/\d+/incentive/)"', a_vacancy(week)[1])):
        return None
    week.amount += 10
    return tapping(week, found[1], {"label": "Bonus", "amount": week.amount}, lambda: None)


def float_or_send_home(week):
    pk, name, minutes, html = a_shift(week)
    if name not in week.present:
        return None
    ledger, floats = week.ledger, week.random.random() < 0.6
    part, value = week.some_of(minutes) if floats and minutes.start > ledger.now else (minutes, "")
    form = hidden_in(html) | {"to": week.floor.other_unit.pk, "part": value, "reason": "Agreed."}

    def tap():
        if done := week.send(SUPERVISOR, f"/shifts/{pk}/{'float' if floats else 'home'}/", form):
            hours = ledger.ahead(part)
            week.went_away[name, hours] = ledger.now, ledger.move(hours, None)
            ledger.away.append((name, hours, floats))
        return done

    return tap


def bring_back(week):
    ledger, html = week.ledger, week.get(SUPERVISOR, week.floor.url("board/"))
    rows = re.findall(
        r"<li>\s*<span><strong>((?:(?!</li>).)*?/(?:undo|call-back)/.*?)</li>", html, re.S
    )
    away = sorted(
        (absence for absence in ledger.away if absence[1].stop > ledger.now),
        key=lambda absence: absence[1].start,
    )
    assert [(unescape(row.partition("<")[0]), spans(row)[0]) for row in rows] == [
        absence[:2] for absence in away
    ]
    if not (found := pick(week, zip(away, rows, strict=True))):
        return None
    (name, hours, _), row = found
    [(path, form)] = forms_to(row, "/(undo|call-back)/")

    def tap():
        # The ledger holds one name for each minute.
        is_free, floats = not ledger.works.keys() & set(hours), found[0][2]
        since, was_offered = week.went_away[name, hours]
        was_a_slip = floats and not meet(range(since + 10, ledger.now), hours)
        back = hours if was_a_slip else ledger.ahead(hours)
        if done := is_free and week.send(SUPERVISOR, path, form | REASON):
            ledger.away.remove(found[0])
            ledger.put_back(name, back, was_offered if floats else {})
            ledger.worked_elsewhere |= {
                (minute, name) for minute in hours if minute not in back and floats
            }
        return done

    return tap


ACTIONS = {
    bid_or_decline: 4,
    log_a_call: 1,
    raise_the_incentive: 0.5,
    float_or_send_home: 1,
    bring_back: 1.5,
}


def the_record(week):
    """Whatever anyone answered is in it, and so is whoever has it."""
    words = {"claim": "raised a hand", "undo": "lowered a hand", "decline": "declined"}
    for number in {number for number, *_ in week.answers[-3:]}:
        rows = rows_of(week.get(None, f"/postings/{number}/record.csv"))
        said = {(name, what) for _, _, what, name, *_ in rows}
        assert {
            (name, words[verb]) for asked_about, name, verb in week.answers if asked_about == number
        } <= said


def the_house(week):
    ledger, html = week.ledger, week.get(SUPERVISOR, "/house/")
    ours = html.partition(">4 West</a>")[2].partition("</section>")[0]
    holes = [
        minutes for _, name, minutes in week.shifts if name == VACANT and minutes.stop > ledger.now
    ]
    for count, says in [
        (len(holes), "open shifts? this week"),
        (len(ledger.requests), "to approve"),
    ]:
        assert re.findall(rf"(\d+) {says}", ours) == [str(count)] * bool(count)


VIEWS = [(the_record,), (the_house,)]
