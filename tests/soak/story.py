"""The evidence of a tiny soak in which all went well: Ann posted a shift, and Bea took it."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace as Row

from benchmarks.soak.evidence import Arrival, Evidence, Shift
from benchmarks.soak.journal import DONE, REPEATED, Tap
from benchmarks.soak.reading import hours_in
from benchmarks.soak.staff import Person

NOW = datetime(2027, 3, 1, 14, tzinfo=UTC)
DAY = "Wed Mar 3 7a-7:30p"
HOURS = hours_in(DAY, NOW)
ANN, BEA = Person(1, "Ann", "+12025550101", unit=1), Person(2, "Bea", "+12025550102", unit=1)


def a_claim():
    hours = HOURS._asdict()
    evidence = Evidence(
        NOW,
        {1: "North", 2: "South"},
        {ANN.id: ANN, BEA.id: BEA},
        before=[Shift(7, 1, ANN.id, HOURS)],
        schedule=[Shift(7, 1, BEA.id, HOURS)],
        copies={"the API": [Shift(7, 1, BEA.id, HOURS)]},
        my_shifts={ANN.id: set(), BEA.id: {7}},
        calendars={ANN.id: set(), BEA.id: {HOURS}},
        shifts=[Row(id=7, whole_id=7, unit_id=1, holder_id=BEA.id, cancelled_at=None, **hours)],
        postings=[Row(number=4, unit_id=1, shift_id=7, giver_id=ANN.id, status="claimed", **hours)],
        claims=[Row(id=1, posting_id=4, taker_id=BEA.id, status="held", by_bid=False)],
        events=[Row(id=9, kind="claimed", trace="tap", giver_id=ANN.id, taker_id=BEA.id, **hours)],
        revisions=[revision(ANN), revision(BEA)],
    )
    vars(evidence.events[0]).update(shift_id=7, other_shift_ids=[])
    vars(evidence.postings[0]).update(opening=1, offered_to=None, phase_ends_at=None)
    evidence.postings[0].closes_at = HOURS.starts_at
    evidence.journal.taps = [
        Tap("claim", "tap", DONE, "form", saw=(ANN.id, *HOURS)),
        Tap("claim", "again", REPEATED, "form"),
    ]
    text(evidence, BEA, f"Confirmed. You work {DAY} (RN) for Ann.")
    text(evidence, ANN, f"Bea took your {DAY} shift.")
    return evidence


def revision(holder):
    pieces = [[7, holder.id, 1, *HOURS.stored()]] if holder else []
    return Row(whole_id=7, at=NOW - timedelta(minutes=5), pieces=pieces)


def text(evidence, person, words, *, status="delivered"):
    pk, body = len(evidence.texts) + 1, f"North: {words}"
    row = Row(id=pk, key=f"event:9/{pk}", recipient=person.phone, body=body, status=status)
    vars(row).update(kind="news", importance="essential", trace="tap", reason="", due_at=NOW)
    vars(row).update(superseded=False, handled=False, in_outage=False, topic="")
    evidence.texts.append(row)
    if status == "delivered":
        evidence.arrived.append(Arrival(person.phone, body, NOW, pk))
    return row
