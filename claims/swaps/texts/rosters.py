"""A single text sums up how a new schedule, or a return to work, changed someone's shifts."""

from collections.abc import Sequence
from dataclasses import replace

from django.conf import settings
from django.urls import reverse

from claims.staff.changes import Change
from claims.staff.formats.local_time import Hours
from claims.staff.models import Event, Person
from claims.staff.texting import compose, push_addresses, to_each_address
from claims.staff.unreachable import note_unreachable_people
from claims.swaps.texts import hours_worked, range_over, when
from notifications.outbox import Text, queue_new_texts
from notifications.terms import Importance

MOST_LISTED = 4


def changed(
    change: Change,
    event: Event,
    person: Person,
    *,
    gained: Sequence[Hours],
    lost: Sequence[Hours] = (),
    posting_closed: bool = False,
    swap_off: bool = False,
) -> list[Text]:
    unit = change.unit
    everything = sorted([*gained, *lost], key=lambda hours: hours.starts_at)
    listed = everything[: MOST_LISTED - posting_closed - swap_off]
    now_works = hours_worked(unit, [span for span in listed if span in gained], "now ", "; ")
    says = [f"Your schedule changed.{now_works}"]
    if hours := [when(unit, span) for span in listed if span in lost]:
        says.append(f"You are not working {'; '.join(hours)}.")
    if more := len(everything) - len(listed):
        says.append(f"And {more} more change{'s' * (more > 1)}.")
    if posting_closed:
        says.append("Your post was withdrawn.")
    if swap_off:
        says.append("Your pending swap was canceled.")
    path = reverse("mine")
    text = compose(
        unit=unit,
        phone=person.phone or "",
        occasion=f"event:{event.pk}",
        kind="roster",
        says=" ".join([*says, f"See {settings.PUBLIC_URL}{path}"]),
        importance=Importance.ESSENTIAL,
        expires_at=max(hours.ends_at for hours in everything),
    )
    # The swap that was called off may have been for any hours.
    hours_mentioned = None if swap_off else range_over(everything)
    text = replace(text, bulk=True, hours=hours_mentioned)
    devices = push_addresses(person)
    return to_each_address(
        text, person, devices, unit=unit, now=change.now, pushed_as=" ".join(says), path=path
    )


def announce_gains(change: Change, event: Event, person: Person, gained: Sequence[Hours]) -> None:
    note_unreachable_people(change, [person])
    texts = [replace(text, bulk=False) for text in changed(change, event, person, gained=gained)]
    queue_new_texts(texts, cause=event.summary, now=change.now)
