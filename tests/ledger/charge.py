"""What the charge nurse does, in the same form as the nurses' actions. Time passes here too."""

import re
from html import unescape

from tests.ledger.ledger import VACANT, meet
from tests.ledger.nurses import pick
from tests.ledger.reading import (
    DAY,
    articles,
    as_fields,
    forms_to,
    hidden_in,
    moment,
    spans,
)

REASON = {"reason": "Agreed."}


def a_shift(week, page="retime"):
    """Return a shift that is not over, with the form of one of its pages."""
    if not (shift := pick(week, (row for row in week.shifts if row[2].stop > week.ledger.now))):
        return None, None, None, None
    pk, name, minutes = shift
    return pk, name, minutes, week.get(None, f"/shifts/{pk}/{page}/")


def tapping(week, path, form, then):
    def tap():
        if done := week.send(None, path, form):
            then()
        return done

    return tap


def decide(week):
    if not (request := pick(week, week.ledger.requests)):
        return None
    cards = articles(week.get(None, week.floor.url("board/")), "request")
    [html] = [card for *_, card in cards if spans(card, "<strong>{}") == [request.minutes]]
    verb = week.random.choice(["approve", "approve", "deny"])
    if not (found := pick(week, forms_to(html, f"/{verb}/"))):
        return None
    then = week.ledger.approve if verb == "approve" else week.ledger.end_request
    tap = tapping(week, found[0], found[1] | REASON, lambda: then(request))
    tap.must_work = True
    return tap


def assign(week):
    pk, _, minutes, html = a_shift(week)
    if not pk:
        return None
    name, (part, value), ledger = pick(week, week.present), week.some_of(minutes), week.ledger
    form = hidden_in(html) | REASON | {"to": week.nurses[name].pk, "part": value}
    if corrects := minutes.start < ledger.now and week.random.random() < 0.3:
        form["corrects"] = "on"

    def then():
        ledger.move(part if corrects else ledger.ahead(part), name, fills=True)

    return tapping(week, f"/shifts/{pk}/assign/", form, then)


def sick(week):
    pk, name, minutes, html = a_shift(week)
    if not name:
        return None
    never_came = {"never_came": "on"} if week.random.random() < 0.3 else {}

    ledger, window = week.ledger, week.window_of(minutes.start)

    def then():
        own = [hours for _, who, hours in week.shifts if who == name and hours.start in window]
        vacated = list(filter(None, own if never_came else map(ledger.ahead, own)))
        week.sick_calls.append((name, [(hours, ledger.vacate(hours)) for hours in vacated]))
        week.unsure_of_leave.add((name, week.workday_of(minutes.start)))

    tap = tapping(week, f"/shifts/{pk}/sick/", hidden_in(html) | never_came, then)
    return lambda: not week.has_floated(name, window) and tap()


def not_sick(week):
    def calls_on(minutes):
        return [call for call in week.sick_calls if any(meet(minutes, its) for its, _ in call[1])]

    if not (shift := pick(week, (row for row in week.shifts if not row[1] and calls_on(row[2])))):
        return None
    html = week.get(None, f"/shifts/{shift[0]}/")
    if not (found := pick(week, forms_to(html, "/history/"))):
        return None
    name, vacated = calls_on(shift[2])[-1]
    assert f"Undo {name}'s sick call" in html

    def then():
        for minutes, was_offered in reversed(vacated) if name in week.present else ():
            week.ledger.put_back(name, minutes, was_offered)
        follows_the_link(week, name)

    return tapping(week, found[0], found[1] | REASON, then)


def follows_the_link(week, name):
    week.hear()
    if re.search(r"And \d+ more", "".join(week.heard[name][-1:])):
        week.believes[name] = week.ledger.all_minutes_of(name)


def cancel(week):
    pk, _, minutes, html = a_shift(week)
    ledger = week.ledger
    path = f"/shifts/{pk}/cancel/"
    return pk and tapping(
        week, path, hidden_in(html), lambda: ledger.move(ledger.ahead(minutes), None)
    )


def retime(week):
    pk, name, old, html = a_shift(week)
    ledger, by = week.ledger, week.random.choice([-90, -60, 60, 120])
    if not pk:
        return None
    choices = [range(old.start, old.stop + by), range(old.start + by, old.stop)]
    new = week.random.choice([*choices, range(old.start, min(ledger.now - 5, old.stop))])
    form = hidden_in(html) | REASON | as_fields(new)
    send = tapping(week, f"/shifts/{pk}/retime/", form, lambda: ledger.retime(old, new))
    window = week.window_of(old.start)
    if len(new) < 60 or new.start not in window or new.stop not in window:
        return None

    def tap():
        """The ledger holds one name for each minute, and no vacancy that ends in the past."""
        away = {minute for _, hours, _ in ledger.away for minute in hours}
        is_free = not (set(new) - set(old)) & {*ledger.works, *away}
        return is_free and (name or ledger.now < min(old.start, new.start)) and send()

    return tap


def record_trade(week):
    pk, name, minutes, html = a_shift(week, "exchange")
    if not (name and (other := pick(week, re.findall(r'<option value="([^"]+)">([^<]*)', html)))):
        return None
    form, [theirs] = hidden_in(html) | REASON | {"other": unescape(other[0])}, spans(other[1])
    path = f"/shifts/{pk}/exchange/"
    return tapping(week, path, form, lambda: week.ledger.exchange(minutes, theirs, fills=True))


def add(week):
    """Someone's shift, or a vacancy."""
    if not (minutes := pick(week, week.spare)):
        return None
    name = week.random.choice([*week.present, VACANT])
    holder = (
        {"holder": week.nurses[name].pk}
        if name
        else {"role": week.floor.member(week.floor.maria).role_id}
    )

    def then():
        week.spare.remove(minutes)
        week.ledger.list_shift(name, minutes, official=False, rostered=False)
        if not name:
            week.ledger.post(minutes)

    path = week.floor.url("shifts/new/" if name else "vacancies/new/")
    send = tapping(week, path, as_fields(minutes) | REASON | holder, then)
    return lambda: minutes in week.spare and send()


def leave(week):
    """A day off, and then the offer to open the nurse's shifts."""
    name = pick(week, week.present)
    minute = week.random.randrange(week.ledger.now, 7 * DAY)
    day = f"{moment(minute):%F}"
    page = week.floor.url(f"staff/{week.members[name]}/")
    on_leave = {"on_leave": "1"} if week.random.random() < 0.6 else {}
    assert week.send(None, f"{page}leave/", {"first": day, "last": day} | on_leave)
    (week.ledger.leave.add if on_leave else week.ledger.leave.discard)((name, minute // DAY))
    html = week.get(None, page)
    if not (found := pick(week, forms_to(html, "/vacate/"))):
        return None

    def then():
        for minutes in spans(html.partition("is still scheduled")[2].partition("</form>")[0]):
            week.ledger.vacate(week.ledger.ahead(minutes))

    tap = tapping(week, *found, then)
    return lambda: not week.has_floated(name, range(7 * DAY)) and tap()


def leave_or_return(week):
    name, ledger = pick(week, sorted(week.gone)) or pick(week, week.present), week.ledger
    page = week.floor.url(f"staff/{week.members[name]}/")

    def leaves():
        week.gone.add(name)
        for hands in ledger.hands.values():
            hands.discard(name)
        for request in [claim for claim in ledger.requests if claim.taker == name]:
            ledger.end_request(request)
        week.on_leaving[name] = {}
        for _, holder, minutes in week.shifts:
            if holder == name and minutes.start > ledger.now:
                week.on_leaving[name] |= ledger.vacate(minutes)

    if name not in week.gone:
        tap = tapping(week, f"{page}deactivate/", {}, leaves)
        # The ledger follows one unit, and a leaver's float is a vacancy on the other.
        return lambda: not any(who == name and floats for who, _, floats in ledger.away) and tap()
    assert week.send(None, f"{page}reinstate/", {})
    week.gone.remove(name)
    week.sign_in(name)
    week.believes[name] = ledger.all_minutes_of(name)  # a leaver gets no texts
    html = week.get(None, page)
    if not (found := pick(week, forms_to(html, "/history/"))):
        return None

    def takes_them_back():
        for minutes in spans(html.partition("that are still open")[2].partition("</form>")[0]):
            ledger.put_back(name, minutes, was_offered)
        follows_the_link(week, name)

    was_offered = week.on_leaving[name]
    return tapping(week, *found, takes_them_back)


def check_off(week):
    html = week.get(None, week.floor.url("to-enter/"))
    cards = [card for state, _, card in articles(html, "enter") if not state]
    if not (card := pick(week, cards)):
        return None
    [found], window = forms_to(card, "/to-enter/"), week.window_of(spans(card)[0].start)

    def then():
        for minute in window:
            week.ledger.official[minute] = week.ledger.works.get(minute)

    return tapping(week, *found, then)


def wait(week):
    """A few minutes, or until about when some hours begin."""
    now = week.ledger.now
    starts = [minutes.start for *_, minutes in week.shifts if minutes.start > now + 30]
    around = [start + by for start in starts[:1] for by in (-25, -5, 0, 75, 300)]
    week.wait_until(week.random.choice([now + 4, now + 4, now + 11, now + 45, *around]))
    week.happened["wait"] += 1


ACTIONS = {
    decide: 5,
    assign: 2,
    sick: 1,
    not_sick: 1,
    cancel: 0.2,
    retime: 1,
    record_trade: 0.7,
    add: 0.4,
    leave: 0.4,
    leave_or_return: 0.4,
    check_off: 1,
    wait: 2,
}
