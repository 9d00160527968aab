"""For one vacancy and its twins: who was asked, in what order, and who was passed over."""

import csv
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from claims.records.export import Writable, as_text
from claims.roster.models import Shift
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.formats.money import show_amount
from claims.staff.merged import current_record, kept_ids
from claims.staff.models import Event, Unit
from claims.swaps.models import Offer, Posting, RecordLine

# What each event about its shift is called.
_EVENTS = {
    Kind.POSTED: "posted",
    Kind.INCENTIVE: "incentive",
    Kind.WIDENED: "widened",
    Kind.PENDING: "claimed, for approval",
    Kind.APPROVED: "approved",
    Kind.DENIED: "denied",
    Kind.LAPSED: "lapsed",
    Kind.RETRACTED: "took back",
    Kind.CLAIMED: "won",
    Kind.UNDONE: "gave back",
    Kind.ASSIGNED: "assigned",
    Kind.FLOATED_IN: "floated in",
    Kind.FLOAT_OFF: "float reversed",
    Kind.RESTORED: "given back",
    Kind.RETIMED: "retimed",
    Kind.WITHDRAWN: "withdrawn",
    Kind.CANCELLED: "cancelled",
    Kind.EXPIRED: "expired",
}
_OPENERS = {"posted", "incentive", "widened"}
_FIRST = _OPENERS | {_EVENTS[Kind.FLOAT_OFF]}
ELIGIBLE, NOT_ELIGIBLE = "eligible", "not eligible"


class Row(NamedTuple):
    at: datetime
    number: int
    what: str
    name: str = ""
    place: int | None = None  # in the order as it stood then
    how: str = ""
    detail: str = ""
    by: str = ""
    person_id: int | None = None


class Entry(NamedTuple):
    row: Row
    standings: list[Row]  # if it is an order


def record_of(posting: Posting) -> list[Entry]:
    """Oldest first."""
    postings = list(Posting.objects.with_its_rest(*posting.group()).order_by("pk"))
    lines = RecordLine.objects.filter(posting__in=postings).select_related("person")
    offers = Offer.objects.filter(posting__in=postings).select_related("person", "message")
    # Within one moment: what opened it, what was written down, the offers, and then the outcome.
    found = [
        *((0 if one.what in _FIRST else 3, Entry(one, [])) for one in _events(postings)),
        *((1, _entry(one)) for one in lines.order_by("pk")),
        *((2, Entry(_asked(one, posting.unit), [])) for one in offers.order_by("message")),
    ]
    found.sort(key=lambda one: (one[1].row.at, one[0]))
    entries, places, kept = [], dict[int | None, int | None](), kept_ids()
    for _, (row, standings) in found:
        places = {
            kept.get(standing.person_id, standing.person_id): standing.place
            for standing in standings
        } or places
        entries.append(Entry(row._replace(place=places.get(row.person_id)), standings))
    return entries


def write_record(posting: Posting, out: Writable) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["at", "number", "what", "name", "place", "how", "detail", "by"])
    for entry in record_of(posting):
        for row in [entry.row, *entry.standings]:
            at = posting.unit.clock.local(row.at).isoformat(timespec="seconds")
            words = [as_text(one) for one in (row.name, row.how, row.detail, row.by)]
            writer.writerow([at, row.number, row.what, words[0], row.place, *words[1:]])


def _entry(line: RecordLine) -> Entry:
    at, number, name = line.at, line.posting_id, str(line.person or "")
    standings = [
        Row(at, number, ELIGIBLE if place else NOT_ELIGIBLE, its, place, detail=why, person_id=pk)
        for pk, its, place, why in line.standings or ()
    ]
    row = Row(at, number, line.what, name, None, line.how, line.says, line.by, line.person_id)
    return Entry(row, standings)


def _asked(offer: Offer, unit: Unit) -> Row:
    """An offer that never left the outbox, or that failed, is shown as not reached."""
    text = offer.message
    detail = f"{text.get_status_display()}."
    if offer.incentive_amount:
        detail += f" With {show_amount(offer.incentive_amount, unit.phone_region)}."
    return Row(
        offer.at,
        offer.posting_id,
        "asked" if offer.was_sent else "not reached",
        offer.person.name,
        how="by notification" if text.is_push else "by text",
        detail=detail,
        person_id=offer.person_id,
    )


def _events(postings: list[Posting]) -> Iterator[Row]:
    """The events about these hours while vacant. What a winner does later is left out."""
    pieces = Shift.objects.pieces_of(*(one.shift for one in postings))
    whole_of = {one.pk: one.whole_id for one in pieces}
    events = Event.objects.filter(
        shift_id__in=whole_of, kind__in=_EVENTS, at__gte=postings[0].posted_at
    )
    for event in events.for_reading().order_by("pk"):
        is_undo = event.kind in {Kind.UNDONE, Kind.FLOAT_OFF}
        actor, giver, taker = map(current_record, (event.actor, event.giver, event.taker))
        person, other = (giver, taker) if is_undo else (taker, giver)
        if other is None or other.pk == postings[0].giver_id:
            its = [one for one in postings if one.shift.whole_id == whole_of[event.shift_id or 0]]
            yield Row(
                event.at,
                _number_then(its, event),
                _EVENTS[Kind(event.kind)],
                str(person or ""),
                detail=f"{event.summary} {event.private}".strip(),
                by=actor.name if actor and actor != person else "",
                person_id=person.pk if person else None,
            )


def _number_then(postings: list[Posting], event: Event) -> int:
    """A shift that is posted again has a new number. An event that ends one can open the next."""
    opens = _EVENTS[Kind(event.kind)] in _OPENERS
    earlier = [
        one for one in postings if one.posted_at < event.at or (opens and one.posted_at == event.at)
    ]
    hours = Span(event.starts_at or event.at, event.ends_at or event.at)
    return ([one for one in earlier if hours.within(one)] or earlier or postings[:1])[-1].number
