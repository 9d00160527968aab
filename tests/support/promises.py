"""What must be true of the database between any two actions. See docs/promises.md."""

import re
from collections import Counter, defaultdict
from itertools import combinations

from benchmarks.soak.reading import HOURS, hours_in
from claims.roster.models import Shift
from claims.staff.formats.local_time import Span
from claims.staff.models import Event, Person
from claims.swaps.models import Claim, Posting, Trade
from claims.swaps.texts import when
from notifications.database import database_now
from notifications.models import Message, QueuedJob

SAYS_WORKING = re.compile(
    "Confirmed|It is (now )?your shift|still your|You still work that shift|after all"
    "|You now work|you picked up"
)
SAYS_NOT_WORKING = re.compile("not working|Do not come in|took your|works your|not yours yet")
NAMES_ITS_HOURS = {"confirmation", "assigned", "retimed", "reminder"}


def check_promises():
    one_winner_and_only_they_are_confirmed()
    nobody_is_in_two_places()
    whatever_is_on_offer_is_still_its_holders()
    every_wait_has_its_timer()
    each_latest_text_is_true()


def one_winner_and_only_they_are_confirmed():
    claims = list(Claim.objects.select_related("posting__shift", "in_return"))
    winners = Counter(claim.posting_id for claim in claims if claim.status in {"held", "pending"})
    assert set(winners.values()) <= {1}
    for posting in Posting.with_trades.all():
        assert (posting.status in {"claimed", "pending"}) == (posting.pk in winners)

    earned, phones = Counter(), dict(Person.objects.values_list("pk", "phone"))
    for claim in claims:
        if claim.status == "held" or claim.undo_until:  # the shift moved, even if it was undone
            earned[phones[claim.taker_id], claim.posting.shift.whole_id] += 1
            if claim.in_return_id:
                earned[phones[claim.posting.giver_id], claim.in_return.whole_id] += 1
    confirmed = Message.objects.filter(body__contains="Confirmed", channel="sms")
    shifts = Shift.objects.in_bulk()
    subjects = ((text.recipient, _subject_of(text, shifts)[0].whole_id) for text in confirmed)
    assert Counter(subjects) == earned


def _subject_of(text, shifts):
    """The shift that a text's key names, and its hours if it is about a part."""
    if not (found := re.search(r"/shift:(\d+)/", text.key)):
        return None, None
    shift = shifts[int(found[1])]
    named = hours_in(re.search(HOURS, text.body)[0], text.created_at)
    is_a_part = text.kind != "retimed" and (shift.piece_of or named != Span.of(shift))
    return shift, named if is_a_part else Span.of(shift) if shift.piece_of else None


def nobody_is_in_two_places():
    by_holder = defaultdict(list)
    for shift in Shift.objects.standing().exclude(holder=None):
        by_holder[shift.holder_id].append(shift)
    for own in by_holder.values():
        for shift, other in combinations(own, 2):
            shared = min(shift.ends_at, other.ends_at) - max(shift.starts_at, other.starts_at)
            assert shared.total_seconds() <= 30 * 60


def whatever_is_on_offer_is_still_its_holders():
    postings = Posting.with_trades.filter(status="open").select_related("shift")
    requests = Claim.objects.pending().select_related("posting__shift")
    afoot = [(posting.shift, posting, posting) for posting in postings]
    afoot += [(claim.posting.shift, claim.posting, claim) for claim in requests]
    for shift, posting, hours in afoot:
        assert (shift.holder_id, shift.cancelled_at) == (posting.giver_id, None)
        assert Span.of(shift).covers(hours)
    for (shift, _, hours), (other, _, others) in combinations(afoot, 2):
        assert shift != other or not Span.of(hours).within(others)
    for trade in Trade.objects.proposed().select_related("mine", "theirs", "posting"):
        assert (trade.mine.holder_id, trade.theirs.holder_id) == (trade.proposer_id, trade.asked_id)
        assert trade.posting.status == "open"
    for claim in Claim.objects.pending().exclude(in_return=None):
        assert claim.in_return.holder_id == claim.taker_id


def every_wait_has_its_timer():
    armed = defaultdict(list)
    for headers in QueuedJob.objects.values_list("headers", flat=True):
        armed[headers["job"]].append(headers["arguments"])
    for posting in Posting.with_trades.filter(status="open"):
        assert {"number": posting.pk, "opening": posting.opening} in armed["expire_posting"]
    for claim in Claim.objects.pending():
        assert {"number": claim.posting_id, "claim_id": claim.pk} in armed["lapse_request"]
    for text in Message.objects.filter(status="queued"):
        assert (
            armed["release_texts"]
            if text.in_line
            else {"message_id": text.pk} in armed["send_text"]
        )


def each_latest_text_is_true():
    """Of those that say whose a shift is, and have reached a phone or are about to."""
    told, now = defaultdict(list), database_now()
    shifts = Shift.objects.prefetch_related("unit").in_bulk()
    people = {person.phone: person for person in Person.objects.filter(is_active=True)}
    for text in Message.objects.filter(status__in=["sent", "queued"]).order_by("-pk"):
        says_not = bool(SAYS_NOT_WORKING.search(text.body))
        if text.recipient not in people or not (says_not or SAYS_WORKING.search(text.body)):
            continue
        shift, part = _subject_of(text, shifts)
        if shift is None:
            continue
        person = people[text.recipient]
        pieces = [
            piece for piece in shifts.values() if shift.whole_id in (piece.pk, piece.piece_of)
        ]
        later = told[person, shift.whole_id]
        whole = Span(
            min(piece.starts_at for piece in pieces), max(piece.ends_at for piece in pieces)
        )
        own = [piece for piece in pieces if piece.holder_id == person.pk and not piece.cancelled_at]
        for hours in (part or whole).without(*later):
            if ahead := hours.within(Span(now, hours.ends_at)):
                assert ahead.without(*own) == ([ahead] if says_not else []), text.body
        if (
            text.kind in NAMES_ITS_HOURS
            and not later
            and not shift.piece_of
            and now < shift.ends_at
        ):
            assert when(shift.unit, shift) in text.body
        later.append(part or whole)


def the_roster():
    columns = "pk", "holder", "starts_at", "ends_at", "cancelled_at"
    return {row[0]: row[1:] for row in Shift.objects.values_list(*columns)}


def everything():
    """All that a person could notice."""
    return [
        the_roster(),
        *(
            list(model.objects.order_by("pk").values_list("pk", "status"))
            for model in (Posting, Claim, Trade)
        ),
        Event.objects.count(),
        Message.objects.count(),
    ]
