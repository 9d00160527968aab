"""What a nurse does. Each reads a page, and returns a tap that may come now, later, or twice.

A tap that the product says was done is written in the ledger as the page had shown it.
"""

import re

from tests.ledger.reading import (
    articles,
    as_fields,
    forms_to,
    from_part,
    hidden_in,
    spans,
)


def pick(week, choices):
    return week.random.choice(list(choices) or [None])


def cards(week, name, *states):
    found = articles(week.get(name, "/"), "posting")
    return [(number, spans(html)[0], html) for state, number, html in found if state in states]


def post(week):
    """The charge nurse posts for a vacancy, and now and then for a nurse."""
    if not (shift := pick(week, (row for row in week.shifts if row[2].start > week.ledger.now))):
        return None
    pk, name, minutes = shift
    who = name if name in week.present and week.random.random() < 0.9 else None
    path = f"/shifts/{pk}/options/"
    form, (part, value) = hidden_in(week.get(who, path)), week.some_of(minutes)
    if for_trade := bool(who and not value and week.random.random() < 0.4):
        path, form = f"/shifts/{pk}/post/", form | {"wants_trade": "1"}
    return lambda: (
        week.send(who, path, form | {"part": value}) and week.ledger.post(part, for_trade=for_trade)
    )


def post_unlisted(week):
    name = pick(week, week.present)
    if not (minutes := pick(week, week.spare)):
        return None

    def tap():
        if minutes in week.spare and week.send(name, "/shifts/new/", as_fields(minutes)):
            week.spare.remove(minutes)
            week.ledger.list_shift(name, minutes, rostered=False)
            week.typed_in[week.window_of(minutes.start)] = name
            week.believes[name] |= set(minutes)
            return week.ledger.post(minutes)
        return False

    return tap


def claim(week):
    name = pick(week, week.present)
    if not (week.ledger.posted and (card := pick(week, cards(week, name, "takeable")))):
        return None
    number, minutes, html = card
    part, value = week.some_of(minutes) if minutes.start > week.ledger.now else (minutes, "")
    [(path, form)] = forms_to(html, "/claim/")
    if "bid" in form:
        return None
    if "Bonus" in html or "Reserved for you" in html:
        part, value = minutes, ""
    by_text = not value and week.random.random() < 0.5

    def tap():
        if by_text:
            says = week.text(name, f"TAKE {number}")
        else:
            says = week.send(name, path, form | {"part": value})
        if re.search(
            "Bid placed|You bid|already bid", says
        ):  # from an old page, once it was open for bids
            return week.ledger.hands.setdefault(minutes, set()).add(name)
        waits = re.search("not yours yet|for approval", says) and "is waiting for" not in says
        if done := waits or bool(re.search("Claimed|Confirmed", says)):
            week.ledger.claim(name, week.ledger.ahead(part), waits=waits)
        return done

    tap.must_work = not value
    return tap


def undo(week):
    ledger = week.ledger
    fresh = [claim for claim in ledger.undoable if ledger.now < claim.made_at + 10]
    name = pick(
        week, (claim.taker for claim in [*fresh, *ledger.requests] if claim.taker not in week.gone)
    )
    undoable = (
        [card for card in cards(week, name, "won", "waiting") if "/undo/" in card[2]]
        if name
        else []
    )
    if not (card := pick(week, undoable)):
        return None
    number, minutes, html = card
    [(path, form)] = forms_to(html, "/undo/")
    by_text = week.random.random() < 0.3

    def tap():
        hours = minutes
        if by_text:
            says = week.text(name, f"UNDO {number}")
            undone = spans(says, r"undone\. You are not working {}")
            hours = pick(week, undone + spans(says, "(?:claim on|for) {} was withdrawn"))
        elif not week.send(name, path, form):
            return False
        if hours:
            own_claims = [*ledger.requests, *ledger.undoable]
            [claim] = [
                candidate
                for candidate in own_claims
                if (candidate.taker, candidate.minutes) == (name, hours)
            ]
            ledger.undo(claim)
        return hours

    return tap


def withdraw(week):
    ledger = week.ledger
    name = pick(week, sorted({ledger.works[minute] for minute in ledger.offered} & {*week.present}))
    if not (name and (found := pick(week, forms_to(week.get(name, "/mine/"), "/withdraw/")))):
        return None
    path, form = found
    minutes = from_part(form["part"][0])
    requested = {request.minutes[0]: request.offer for request in ledger.requests}
    offer = ledger.offered.get(minutes[0]) or requested[minutes[0]]

    def tap():
        if done := week.send(name, path, form):
            ledger.withdraw(offer, minutes)
        return done

    tap.must_work = True
    return tap


def propose(week):
    ahead = [
        row for row in week.shifts if row[1] in week.present and row[2].start > week.ledger.now
    ]
    if not (shift := pick(week, ahead)):
        return None
    pk, holder, _ = shift
    name = week.random.choice([holder, pick(week, week.present)])
    if not (found := pick(week, forms_to(week.get(name, f"/shifts/{pk}/trades/"), "^/trades/$"))):
        return None
    path, form = found
    by_id = {pk: minutes for pk, _, minutes in week.shifts}
    mine, theirs = (by_id[form[side][0]] for side in ("mine", "theirs"))
    return lambda: week.send(name, path, form) and not week.ledger.propose(mine, theirs)


def answer(week):
    if not (trade := pick(week, week.ledger.proposed)):
        return None
    name, verb = week.random.choice(
        [*[(trade.asked, "accept")] * 4, (trade.asked, "decline"), (trade.proposer, "decline")]
    )
    gets_and_gives = [trade.mine, trade.theirs][:: 1 if name == trade.asked else -1]
    [number] = [
        number
        for _, number, html in articles(week.get(name, "/"), "trade")
        if spans(html) == gets_and_gives and ("offered you" in html) == (name == trade.asked)
    ]

    def tap():
        if says := week.send(name, f"/trades/{number}/{verb}/", {}):
            if verb == "accept":
                week.ledger.accept(trade, waits="for approval" in says)
            else:
                week.ledger.decline(trade)
        return says

    return tap


ACTIONS = {post: 5, post_unlisted: 0.4, claim: 8, undo: 4, withdraw: 1, propose: 2.5, answer: 4}
