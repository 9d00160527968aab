"""This is the evidence of a tiny soak in which all went well: Ann posted a shift, and Bea took it.

The other functions each add one more thing that went well, for a test to spoil.
"""

from datetime import UTC, datetime, timedelta
from math import inf
from types import SimpleNamespace as Row

from benchmarks.soak.evidence import Arrival, Count, Evidence, Shift
from benchmarks.soak.journal import DONE, REPEATED, Departure, Failover, PickTap, Tap, UndoPreview
from benchmarks.soak.reading import hours_in
from benchmarks.soak.staff import Person

NOW = datetime(2027, 3, 1, 14, tzinfo=UTC)
MINUTE = timedelta(minutes=1)
CLAIMED_AT = NOW - 5 * MINUTE
DAY, PICKED_DAY = "Wed Mar 3 7a-7:30p", "Mon Mar 8 7a-7:30p"
HOURS, PICKED = hours_in(DAY, NOW), hours_in(PICKED_DAY, NOW)
ANN, BEA = Person(1, "Ann", "+12025550101", unit=1), Person(2, "Bea", "+12025550102", unit=1)
BROWSER = "push:1"


def a_claim():
    hours = HOURS._asdict()
    evidence = Evidence(
        NOW,
        {1: "North", 2: "South"},
        {ANN.id: ANN, BEA.id: BEA},
        needs={("RN", 7): 1},
        before=[Shift(7, 1, ANN.id, HOURS)],
        schedule=[Shift(7, 1, BEA.id, HOURS)],
        copies={"the API": [Shift(7, 1, BEA.id, HOURS)]},
        my_shifts={ANN.id: set(), BEA.id: {7}},
        calendars={ANN.id: set(), BEA.id: {HOURS}},
        counts=[Count("The API", 1, "RN", HOURS, 1)],
        shifts=[Row(id=7, whole_id=7, unit_id=1, holder_id=BEA.id, cancelled_at=None, **hours)],
        postings=[Row(number=4, unit_id=1, shift_id=7, giver_id=ANN.id, status="claimed", **hours)],
        claims=[Row(id=1, posting_id=4, taker_id=BEA.id, status="held", by_bid=False)],
    )
    change(evidence.shifts[0], kind="floor", role="RN", workday=HOURS.starts_at.date())
    change(evidence.postings[0], opening=1, offered_to=None, phase_ends_at=None)
    change(evidence.postings[0], closes_at=HOURS.starts_at)
    revise(evidence, ANN, at=NOW - 60 * MINUTE)
    revise(evidence, BEA, at=CLAIMED_AT)
    event(evidence, "claimed", at=CLAIMED_AT, giver_id=ANN.id, taker_id=BEA.id, change="claim")
    evidence.journal.taps = [
        Tap("claim", "tap", DONE, "form", saw=(ANN.id, *HOURS)),
        Tap("claim", "again", REPEATED, "form"),
    ]
    text(evidence, BEA, f"Confirmed. You work {DAY} (RN) for Ann.")
    text(evidence, ANN, f"Bea took your {DAY} shift.")
    return evidence


def change(row, **fields):
    vars(row).update(fields)
    return row


def revise(evidence, holder, *, at=NOW, shift=7, hours=HOURS):
    pieces = [[shift, holder.id, 1, *hours.stored(), "floor"]] if holder else []
    pk = len(evidence.revisions) + 1
    row = Row(id=pk, version=pk, unit_id=1, whole_id=shift, at=at, pieces=pieces)
    evidence.revisions.append(row)


def event(evidence, kind, **fields):
    row = Row(id=len(evidence.events) + 9, kind=kind, at=NOW, trace="tap", **HOURS._asdict())
    change(row, shift_id=7, other_shift_ids=[], person_id=None, giver_id=None, taker_id=None)
    change(row, change=None, undoes=None, request=None, new_hours=None)
    change(row, cancels=False, adds=False, corrects_role=False)
    evidence.events.append(change(row, **fields))
    return row


def text(evidence, person, words, *, status="delivered", at=NOW, **fields):
    pk, body = len(evidence.texts) + 1, f"North: {words}"
    row = Row(id=pk, key=f"event:9/{pk}/{person.phone}", recipient=person.phone, body=body)
    change(row, kind="news", importance="essential", trace="tap", reason="", topic="")
    change(row, status=status, superseded=False, handled=False, in_outage=False, due_at=NOW)
    change(row, channel="sms", fallback_phone="", created_at=CLAIMED_AT)
    evidence.texts.append(change(row, **fields))
    if status == "delivered":
        evidence.arrived.append(Arrival(row.recipient, body, at, pk))
    return row


def push_the_confirmation(evidence):
    browser = Row(owner=BEA.id, address=BROWSER, subscribed_at=0, unsubscribed_at=inf)
    evidence.browsers.append(browser)
    key, words = f"{evidence.texts[0].key}/{BROWSER}", f"Confirmed. You work {DAY} (RN) for Ann."
    return text(evidence, BEA, words, key=key, channel="push", recipient=BROWSER)


def undo_the_claim(evidence):
    asked_at = (NOW - 2 * MINUTE).timestamp()
    evidence.journal.undo_previews.append(UndoPreview(9, True, (asked_at, asked_at)))
    event(evidence, "change_undone", at=NOW - MINUTE, undoes="claim")
    revise(evidence, ANN, at=NOW - MINUTE)


def approve_anns_time_off(evidence):
    day = HOURS.starts_at.date()
    evidence.requests.append(Row(id=3, unit_id=1, person_id=ANN.id, status="approved"))
    evidence.days_off.append(Row(unit_id=1, person_id=ANN.id, day=day))
    event(evidence, "days_off_approved", person_id=ANN.id, request=3, first=day, last=day)
    text(evidence, ANN, "Your time-off request for Wed Mar 3 was approved.", topic="days off:3")


def let_ann_leave(evidence):
    event(evidence, "member_left", person_id=ANN.id)
    evidence.journal.departures.append(Departure(ANN.id, NOW.timestamp()))


def publish_anns_pick(evidence):
    day = PICKED.starts_at.date()
    evidence.signups.append(Row(id=1, unit_id=1, first=day, last=day, published_at=NOW))
    pick = Row(signup_id=1, person_id=ANN.id, role="RN", day=day, **PICKED._asdict())
    evidence.picks.append(change(pick, is_moved=False, spots_id=1, picked=1))
    evidence.journal.picks.append(PickTap(ANN.id, 1, day, 7, DONE, (NOW.timestamp(),) * 2))
    evidence.schedule.append(Shift(8, 1, ANN.id, PICKED))
    revise(evidence, ANN, shift=8, hours=PICKED)
    text(evidence, ANN, "The Mar 8 schedule is out. You have 1 shift. You got all your picks.")


def lose_a_claim(evidence):
    """Ann took the shift back and was told so, and then a failover lost that."""
    at = NOW + MINUTE
    evidence.journal.failovers.append(
        Failover(True, at.timestamp() - 1, at.timestamp() + 1, {"claims_posting": range(5, 6)})
    )
    evidence.failovers.append(Row(at=at))
    evidence.journal.taps.append(Tap("claim", "lost", DONE, "lost", during=(at.timestamp(),) * 2))
    lost = f"North: Confirmed. You work {DAY} (RN) for Bea."
    evidence.arrived.append(Arrival(ANN.phone, lost, at, text_id=None, sid="SM1"))
    evidence.forgotten.append(Row(sid="SM1"))
    correction = "A system failure lost some recent changes. You are not working Wed Mar 3."
    text(evidence, ANN, correction, kind="correction", at=at + MINUTE, created_at=at + MINUTE)
