"""These helpers warn whoever makes a change about the people who cannot be notified of it."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from claims.staff.changes import Change
from claims.staff.models import Person
from claims.staff.texting import devices_of
from notifications.channels import get_sender
from notifications.channels.sms.optouts import stopped_among

HAS_LEFT = "No longer on the staff."

_unreachable_people: ContextVar[list[Person] | None] = ContextVar("unreachable", default=None)


@contextmanager
def collect_unreachable_people() -> Iterator[list[Person]]:
    unreachable: list[Person] = []
    token = _unreachable_people.set(unreachable)
    try:
        yield unreachable
    finally:
        _unreachable_people.reset(token)


def note_unreachable_people(change: Change, people: Iterable[Person | None]) -> None:
    """Note the people who are sent no message, since the board has no failed text to show them."""
    if (unreachable := _unreachable_people.get()) is not None:
        for person in filter(None, people):
            is_texted = get_sender().reaches_phones and not why_no_text(person, stopped=())
            is_reached = is_texted or change.is_by(person.pk) or devices_of([person])
            if not is_reached and person not in unreachable:
                unreachable.append(person)


def why_no_text(person: Person, stopped: Collection[str]) -> str:
    """Return why a person cannot be texted, or "". `stopped` holds the phones that replied STOP."""
    if person.locked_out_at:
        return "Locked out by the hospital's directory."
    if not person.is_active:
        return HAS_LEFT
    if not person.phone:
        return "No phone on file."
    return "Replied STOP, so texts are off." if person.phone in stopped else ""


def why_unreachable(people: Collection[Person]) -> dict[Person, str]:
    """Return those of these people who can get neither a text nor a push, each with the reason."""
    devices, stopped = devices_of(people), stopped_among(person.phone for person in people)
    no_texts = "" if get_sender().reaches_phones else "Texts are not set up."
    return {
        person: why
        for person in people
        if person.pk not in devices and (why := why_no_text(person, stopped) or no_texts)
    }


def can_reach_any(people: Collection[Person]) -> bool:
    return len(why_unreachable(people)) < len(people)


def unreachable_warning(people: list[Person]) -> str:
    names, has = ", ".join(map(str, people)), "has" if len(people) == 1 else "have"
    if not all(person.is_active for person in people):
        return (
            f"{names} {has} not been told. We cannot text someone who has left, is locked out or "
            "has no phone."
        )
    if get_sender().reaches_phones:
        return f"{names} {has} no phone on file, and {has} not been told."
    return f"Texts are not set up, so {names} {has} not been told."
