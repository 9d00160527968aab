"""A few people on two units do everything at once, through the site."""

import random
from collections import Counter
from functools import partial

from claims.roster.models import Shift
from claims.staff.models import Access, Event
from claims.swaps.models import Claim, Posting, Trade
from tests.support import promises
from tests.support.floor import DAY, FRI, NIGHT, SAT, THU, TUE, WED
from tests.support.together import together

TAPS = 60


def any_of(rows, dice):
    return dice.choice(list(rows.order_by("-pk")[:6]) or [None])


def nurses_taps(nurse, dice):
    own = Shift.objects.filter(holder=nurse)
    if mine := any_of(own, dice):
        yield f"/shifts/{mine.pk}/post/", {}
        others = mine.unit.shifts.exclude(holder=nurse).exclude(holder=None)
        if theirs := any_of(others, dice):
            yield "/trades/", {"mine": mine.pk, "theirs": theirs.pk, "asked": theirs.holder_id}
    if posting := any_of(Posting.with_trades.live().exclude(giver=nurse), dice):
        yield f"/postings/{posting.pk}/claim/", {}
    if trade := any_of(Trade.objects.proposed().filter(asked=nurse), dice):
        yield f"/trades/{trade.pk}/accept/", {}
    if claim := nurse.claims.filter(status="held", in_return=None, moved_on=False).last():
        yield f"/postings/{claim.posting_id}/undo/", {}


def charges_taps(nurses, dice):
    shift = dice.choice(list(Shift.objects.all()))
    yield f"/shifts/{shift.pk}/assign/", {"to": dice.choice(nurses).pk, "reason": "Short"}
    if claim := any_of(Claim.objects.pending(), dice):
        for word in ["approve", "approve", "deny"]:
            yield f"/units/{claim.posting.unit_id}/requests/{claim.request_number}/{word}/", {}


def keep_tapping(browser, taps, seed, count):
    dice = random.Random(seed)
    return [
        browser.post(*dice.choice([*taps(dice), ("/me/welcomed/", {})])).status_code
        for _ in range(count)
    ]


def test_mixed_actions_end_with_no_deadlock_no_error_and_the_promises_kept(committed_floor):
    floor = committed_floor
    floor.rules(overtime="review", overtime_after_hours=24)
    nurses = [floor.maria, floor.denise, floor.linh, floor.hire("Nora New"), floor.hire("Ada Bell")]
    for index, nurse in enumerate(nurses):
        floor.also_works_on(floor.other_unit, nurse)
        days = [TUE, WED, THU, FRI, SAT] * 2
        floor.shift(nurse, days[index], DAY)
        floor.shift(nurse, days[index + 2], NIGHT, unit=floor.other_unit)
    for charge in [floor.grace, floor.pat]:
        floor.also_works_on(floor.other_unit, charge, access=Access.CHARGE)
    actors = [(nurse, partial(nurses_taps, nurse), TAPS) for nurse in nurses]
    actors += [
        (manager, partial(charges_taps, nurses), TAPS // 2) for manager in [floor.grace, floor.pat]
    ]

    answers = together(
        *(
            partial(keep_tapping, floor.browser(person), taps, seed, count)
            for seed, (person, taps, count) in enumerate(actors)
        )
    )

    assert max(status for own in answers for status in own) < 500
    floor.work()
    promises.check_promises()
    assert Shift.objects.standing().exclude(holder=None).count() == 2 * len(nurses)
    happened = Counter(Event.objects.values_list("kind", flat=True))
    assert happened["claimed"] + happened["traded"] + happened["assigned"] >= 10
