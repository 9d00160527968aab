"""View-only access reads a unit's history without any reason for an absence.

Sick calls, time off, low census and leaving all read as someone being taken off a shift. The events
that record the reason are left out, or else a removal without one would have to be a sick call.
"""

from django.db.models import Case, F, Func, Q, TextField, Value, When
from django.db.models.fields.json import KT
from django.db.models.functions import Concat

from claims.rules.kinds import FLOOR, note_on_kind
from claims.staff.events import Kind
from claims.staff.models import Event, EventQuerySet, Unit

TAKEN_OFF = [Kind.VACATED, Kind.SENT_HOME]
PUT_BACK = [Kind.RESTORED, Kind.CALLED_BACK]
# A new kind of event stays hidden until it is listed here.
SHOWN_AS_WRITTEN = [
    *(Kind.ASSIGNED, Kind.CANCELLED, Kind.CLAIMED, Kind.REJOINED, Kind.REMOVED, Kind.SPLIT),
    *(Kind.FLOATED_IN, Kind.FLOATED_OUT, Kind.FLOAT_OFF, Kind.FLOATED_BACK),
    *(Kind.REPUBLISHED, Kind.RETIMED, Kind.ROLE_CORRECTED, Kind.SHIFT_ADDED, Kind.UNDONE),
    *(Kind.TRADED, Kind.TRADE_RECORDED, Kind.TRADE_OFF, Kind.TRADE_PROPOSED),
    *(Kind.APPROVED, Kind.DENIED, Kind.EXPIRED, Kind.INCENTIVE, Kind.LAPSED, Kind.PENDING),
    *(Kind.NOTE_EDITED, Kind.POSTED, Kind.RETRACTED, Kind.WIDENED, Kind.WITHDRAWN),
    *(Kind.ENTERED, Kind.UNENTERED, Kind.ROSTER_IMPORTED, Kind.SHIFT_REQUIRES),
    *(Kind.CALLED_IN, Kind.KIND_CHANGED, Kind.MADE_CHARGE, Kind.ORIENTATION_SET),
    *(Kind.MEMBER_ADDED, Kind.PEOPLE_MERGED),
    *(Kind.COPIED, Kind.NEED_REMOVED, Kind.NEEDS_CHANGED, Kind.ROLE_CHANGED, Kind.RULES_CHANGED),
    *(Kind.UNIT_ADDED, Kind.UNIT_CHANGED),
]


def without_reasons(unit: Unit) -> EventQuerySet:
    """Return the events that view-only access may read. A search may match only their `words`."""
    local_start = Func(
        Value(unit.timezone), "starts_at", function="timezone", output_field=TextField()
    )
    day = Func(local_start, Value("Dy Mon FMDD"), function="to_char", output_field=TextField())
    reworded = [
        When(
            Q(kind__in=kinds, facts__isnull=False),
            Concat(KT("facts__by"), Value(verb), day, output_field=TextField()),
        )
        for kinds, verb in [(TAKEN_OFF, " took off "), (PUT_BACK, " put on ")]
    ]
    events = unit.events.filter(kind__in=[*SHOWN_AS_WRITTEN, *TAKEN_OFF, *PUT_BACK])
    return events.alias(words=Case(*reworded, default=F("summary")))


def sentence_without_reason(event: Event) -> str:
    """Return an event's sentence. The first release's removals all have the same stored words."""
    if event.facts is None or event.kind not in [*TAKEN_OFF, *PUT_BACK]:
        return event.sentence
    is_back = event.taker and (event.giver != event.taker or event.facts.get("uncanceled"))
    if event.kind == Kind.RESTORED and not is_back:
        return event.sentence
    assert event.starts_at
    assert event.ends_at
    by = event.actor or event.facts["by"]
    hours = event.unit.clock.dated_span(event.starts_at, event.ends_at)
    hours += note_on_kind(event.facts.get("kind", FLOOR))
    if event.kind in TAKEN_OFF:
        return f"{by} took {event.giver} off {hours}."
    return f"{by} put {event.taker} on {hours}."
