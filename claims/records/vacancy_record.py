"""An open shift's record shows who was asked, in what order, and who was passed over.

One record covers the open shift and its twins.
"""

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

# The record uses these labels for events about the shift.
_EVENT_LABELS = {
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
    Kind.CALLED_BACK: "called back",
    Kind.FLOAT_OFF: "float reversed",
    Kind.RESTORED: "given back",
    Kind.RETIMED: "retimed",
    Kind.WITHDRAWN: "withdrawn",
    Kind.CANCELLED: "cancelled",
    Kind.EXPIRED: "expired",
}
_OPENERS = {"posted", "incentive", "widened"}
_SORTED_FIRST = _OPENERS | {_EVENT_LABELS[Kind.FLOAT_OFF]}
ELIGIBLE, NOT_ELIGIBLE = "eligible", "not eligible"
_GAINS = {
    _EVENT_LABELS[kind] for kind in (Kind.CLAIMED, Kind.ASSIGNED, Kind.FLOATED_IN, Kind.CALLED_BACK)
}
_LOSSES = {_EVENT_LABELS[kind] for kind in (Kind.UNDONE, Kind.FLOAT_OFF, Kind.RESTORED)}

What = RecordLine.What
# The CSV file's values are fixed, so pages use these words in their place.
_PAGE_LABELS: dict[str, str] = {
    What.RAISED_A_HAND: "bid",
    What.LOWERED_A_HAND: "withdrew their bid",
    What.PASSED_OVER: "skipped",
    What.HELD_FOR: "shift reserved",
    What.AWARDED: "won the bid",
    What.UNDONE: "assignment undone",
}


class Row(NamedTuple):
    at: datetime
    number: int
    what: str
    name: str = ""
    place: int | None = None  # the person's place in the call order at that time
    how: str = ""
    detail: str = ""
    by: str = ""
    person_id: int | None = None


class Summary(NamedTuple):
    """A summary lists the people whom each kind of thing happened to, in order."""

    winners: list[str]
    is_still_open: bool  # for some hours, or for one of several identical shifts
    asked: list[str]
    bid: list[str]
    declined: list[str]
    skipped: list[str]  # passed over or not reached, and never asked afterward


class Entry(NamedTuple):
    row: Row
    standings: list[Row]  # empty unless the entry records a call order


def record_of(posting: Posting) -> list[Entry]:
    """Return the entries in the posting's record, oldest first."""
    postings = list(Posting.objects.in_families_of(*posting.group()).order_by("pk"))
    lines = RecordLine.objects.filter(posting__in=postings).select_related("person")
    offers = Offer.objects.filter(posting__in=postings).select_related("person", "message")
    # Entries with the same time are sorted in this order: the event that opened the shift, the
    # record lines, the offers, and then the outcome.
    found = [
        *((0 if row.what in _SORTED_FIRST else 3, Entry(row, [])) for row in _events(postings)),
        *((1, _entry(line)) for line in lines.order_by("pk")),
        *((2, Entry(_offer_row(offer, posting.unit), [])) for offer in offers.order_by("message")),
    ]
    found.sort(key=lambda ranked: (ranked[1].row.at, ranked[0]))
    entries, places, kept = [], dict[int | None, int | None](), kept_ids()
    for _, (row, standings) in found:
        places = {
            kept.get(standing.person_id, standing.person_id): standing.place
            for standing in standings
        } or places
        entries.append(Entry(row._replace(place=places.get(row.person_id)), standings))
    return entries


def summarize(posting: Posting, entries: list[Entry], now: datetime) -> Summary:
    def names(*whats: str) -> list[str]:
        rows = (entry.row for entry in entries if entry.row.what in whats)
        return list({row.person_id: row.name for row in rows if row.name}.values())

    winners: dict[tuple[int | None, int], str] = {}
    for row, _ in entries:
        if row.name and row.what in _GAINS:
            winners[row.person_id, row.number] = row.name
        elif row.what in _LOSSES:
            winners = {key: name for key, name in winners.items() if key[0] != row.person_id}
    asked = names("asked", *RecordLine.CALLS)
    return Summary(
        list(dict.fromkeys(winners.values())),
        Posting.objects.in_families_of(*posting.group()).claimable(now).exists(),
        asked,
        names(What.RAISED_A_HAND),
        names(What.DECLINED),
        [name for name in names(What.PASSED_OVER, "not reached") if name not in asked],
    )


def label_for(what: str) -> str:
    return _PAGE_LABELS.get(what, what)


def write_record(posting: Posting, out: Writable) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["at", "number", "what", "name", "place", "how", "detail", "by"])
    for entry in record_of(posting):
        for row in [entry.row, *entry.standings]:
            at = posting.unit.clock.local(row.at).isoformat(timespec="seconds")
            words = [as_text(cell) for cell in (row.name, row.how, row.detail, row.by)]
            writer.writerow([at, row.number, row.what, words[0], row.place, *words[1:]])


def _entry(line: RecordLine) -> Entry:
    at, number, name = line.at, line.posting_id, str(line.person or "")
    standings = [
        Row(
            at,
            number,
            ELIGIBLE if place else NOT_ELIGIBLE,
            person_name,
            place,
            detail=why,
            person_id=pk,
        )
        for pk, person_name, place, why in line.standings or ()
    ]
    row = Row(at, number, line.what, name, None, line.how, line.says, line.by, line.person_id)
    return Entry(row, standings)


def _offer_row(offer: Offer, unit: Unit) -> Row:
    """Return the row for an offer. An offer that was never sent, or failed, is "not reached"."""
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
    """Yield the events about these hours while they were open, not what a winner does later."""
    pieces = Shift.objects.pieces_of(*(posting.shift for posting in postings))
    whole_of = {piece.pk: piece.whole_id for piece in pieces}
    events = Event.objects.filter(
        shift_id__in=whole_of, kind__in=_EVENT_LABELS, at__gte=postings[0].posted_at
    )
    for event in events.for_reading().order_by("pk"):
        is_undo = event.kind in {Kind.UNDONE, Kind.FLOAT_OFF} or bool(event.undoes and event.giver)
        actor, giver, taker = map(current_record, (event.actor, event.giver, event.taker))
        person, other = (giver, taker) if is_undo else (taker, giver)
        if other is None or other.pk == postings[0].giver_id:
            same_shift = [
                posting
                for posting in postings
                if posting.shift.whole_id == whole_of[event.shift_id or 0]
            ]
            yield Row(
                event.at,
                _posting_number_at(same_shift, event),
                _EVENT_LABELS[Kind(event.kind)],
                str(person or ""),
                detail=f"{event.summary} {event.private}".strip(),
                by=actor.name if actor and actor != person else "",
                person_id=person.pk if person else None,
            )


def _posting_number_at(postings: list[Posting], event: Event) -> int:
    """Return the number of the posting that an event is about.

    A shift that is posted again gets a new number, and the event that ends one posting can open the
    next.
    """
    opens = _EVENT_LABELS[Kind(event.kind)] in _OPENERS
    earlier = [
        posting
        for posting in postings
        if posting.posted_at < event.at or (opens and posting.posted_at == event.at)
    ]
    hours = Span(event.starts_at or event.at, event.ends_at or event.at)
    overlapping = [posting for posting in earlier if hours.within(posting)]
    return (overlapping or earlier or postings[:1])[-1].number
