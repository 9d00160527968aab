"""This package decides who is told what about a shift.

Each text gives the unit's name first, then the fact, and then what to do.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.conf import settings
from django.urls import reverse
from psycopg.types.range import Range

from claims.roster.models import Shift
from claims.rules.kinds import ON_CALL, job_name, kind_note
from claims.staff.changes import Change
from claims.staff.events import Kind
from claims.staff.formats.local_time import Hours, Span
from claims.staff.formats.money import show_incentive
from claims.staff.models import Event, Person, Unit
from claims.staff.texting import By, compose, devices_of, short, to_each_address
from claims.staff.unreachable import note_unreachable_people
from claims.swaps.models import Claim, Portion, Posting
from notifications.outbox import Text, queue_new_texts, queue_texts
from notifications.terms import Importance

# Texts about these events count against the daily allowance of whoever acted.
OWN_SWAPS = {Kind.CLAIMED, Kind.TRADED, Kind.PENDING, Kind.UNDONE, Kind.RETRACTED}
ARE_ON_CALL = "You are on call"


@dataclass(frozen=True)
class News:
    """A piece of news is something to tell one person about one shift."""

    to: Person | None
    shift: Shift
    kind: str
    says: str
    importance: Importance = Importance.ESSENTIAL
    useful_until: datetime | None = None  # the shift's end by default
    also: Sequence[Hours] = ()  # other hours that the text mentions
    hours: Hours | None = None  # the shift's hours by default
    topic: str = ""  # the posting, trade or bid that must still stand when the text is sent
    by_text: str = ""  # what to reply or where to look, which a push does not need
    aside: tuple[str, datetime] | None = None  # a text's last words, true only until then
    urgent: bool = False
    by: By = By.BOTH

    def matters_at(self, now: datetime) -> bool:
        return now < max(self.shift.ends_at, self.useful_until or now)

    @property
    def path(self) -> str:
        """Return the page that a tap on the push opens. A posting's URL follows its hours."""
        kind, _, number = self.topic.partition(":")
        if kind in {"posting", "trade", "call-off"}:
            return reverse(kind, args=[number])
        return reverse("shift", args=[self.shift.pk])


def announce(change: Change, event: Event, *news: News) -> None:
    is_own_swap = event.kind in OWN_SWAPS and event.actor_id in {event.giver_id, event.taker_id}
    set_off_by = event.actor_id if is_own_swap else None
    note_unreachable_people(change, (item.to for item in news if item.matters_at(change.now)))
    # If a person has several pieces of news about the same hours, send only the last.
    latest = {
        (item.to, item.topic, item.shift.whole_id, Span.of(item.hours or item.shift)): item
        for item in news
    }
    numbered = [(f"event:{event.pk}/{index}", item) for index, item in enumerate(latest.values())]
    texts = _texts(change, numbered, set_off_by)
    queue_new_texts(list(texts), cause=event.summary, now=change.now)


def tell(
    change: Change, *news: News, occasion: str, cause: str, set_off_by: int | None = None
) -> dict[Person, int]:
    """Queue news like `announce`, but in a way that is safe for timers to repeat.

    Return the id of the new text for each reader.
    """
    texts = _texts(change, [(occasion, item) for item in news], set_off_by)
    reader = {text.key: person for text, person in texts.items()}
    queued = queue_texts(texts, cause=cause, now=change.now)
    return {reader[message.key]: message.pk for message in reversed(queued)}


def _texts(
    change: Change, news: Iterable[tuple[str, News]], set_off_by: int | None
) -> dict[Text, Person]:
    """Write each piece of news, given with its occasion, for each of its reader's addresses."""
    to_send = [
        (occasion, item, change.up_to_date(item.to))
        for occasion, item in news
        if item.to and item.matters_at(change.now)
    ]
    devices = devices_of(person for *_, person in to_send)
    return {
        text: person
        for occasion, item, person in to_send
        for text in to_each_address(
            _as_sms(change, item, person, occasion, set_off_by),
            person,
            devices.get(person.pk, []),
            unit=change.unit,
            now=change.now,
            pushed_as=item.says,
            path=item.path,
            by=item.by,
        )
    }


def _as_sms(change: Change, news: News, to: Person, occasion: str, set_off_by: int | None) -> Text:
    aside, aside_until = news.aside or ("", None)
    text = compose(
        unit=change.unit,
        phone=to.phone or "",
        occasion=f"{occasion}/{news.shift.topic}",
        kind=news.kind,
        says=f"{news.says}{news.by_text}{aside}",
        importance=news.importance,
        expires_at=news.useful_until or news.shift.ends_at,
        topic=news.topic,
        set_off_by=change.unit.allowance_key_for(set_off_by),
    )
    return replace(
        text,
        urgent=news.urgent,
        hours=range_over([news.hours or news.shift, *news.also]),
        aside_length=len(aside),
        aside_until=aside_until,
    )


def range_over(spans: Sequence[Hours]) -> Range[datetime]:
    return Range(min(span.starts_at for span in spans), max(span.ends_at for span in spans))


def routine(to: Person | None, posting: Posting, kind: str, says: str, by_text: str = "") -> News:
    """Return routine news, which is true only while the posting stays as it is."""
    until, topic = posting.closes_at, posting.topic
    return News(
        to, posting.shift, kind, says, Importance.ROUTINE, until, topic=topic, by_text=by_text
    )


def when(unit: Unit, hours: Hours) -> str:
    """Format some hours for a text, with their kind if it is not a floor shift."""
    return unit.clock.dated_span(hours.starts_at, hours.ends_at, dash="-") + kind_note(hours)


def when_and_job(unit: Unit, hours: Hours, shift: Shift) -> str:
    return f"{when(unit, Span.of(hours))} ({job_of(shift)})"


def job_of(shift: Shift) -> str:
    return job_name(short(shift.role.name), shift.kind)


def you_work(unit: Unit, shift: Shift) -> str:
    """Say that the reader has a shift. On-call hours must never read as a summons to come in."""
    if shift.kind == ON_CALL:
        return f"{ARE_ON_CALL} {when(unit, Span.of(shift))} ({short(shift.role.name)})"
    return f"You work {when_and_job(unit, shift, shift)}"


def describe(unit: Unit, hours: Hours) -> str:
    """Format hours like `when`, but for pages and history, which can use non-SMS characters."""
    return unit.clock.dated_span(hours.starts_at, hours.ends_at) + kind_note(hours)


def incentive_of(unit: Unit, terms: Posting | Claim) -> str:
    return state_incentive(
        unit, Portion(*Span.of(terms), terms.incentive_label, terms.incentive_amount)
    )


def state_incentive(unit: Unit, portion: Portion) -> str:
    """Return the incentive as a sentence with a leading space, or "" if there is none."""
    says = show_incentive(short(portion.label), portion.amount, unit.phone_region)
    return says and f" {says}."


def changed_incentive(unit: Unit, had: Portion, has: Portion) -> str:
    """Return what became of the reader's incentive, or "" if it is the same."""
    if had.amount == has.amount:
        return ""
    if has.amount:
        return f" Your incentive is now{state_incentive(unit, has)}"
    return " Your incentive for it no longer applies."


def link_to(posting: Posting) -> str:
    return settings.PUBLIC_URL + reverse("posting", args=[posting.number])


def still_works(unit: Unit, kept: Sequence[Hours]) -> str:
    return hours_worked(unit, kept, "still ")


def still_works_on(unit: Unit, shift: Shift) -> str:
    """Work like `still_works`, and name the shift's unit if the text is from another."""
    where = "" if shift.unit == unit else f" on {short(shift.unit.name)}"
    return f"{still_works(shift.unit, [shift]).removesuffix('.')}{where}."


def hours_worked(
    unit: Unit, spans: Sequence[Hours], adverb: str = "", joiner: str = " and "
) -> str:
    """Return sentences such as " You now work …", with any on-call hours in one of their own."""
    on_call = [span for span in spans if getattr(span, "kind", "") == ON_CALL]
    lists = {
        f"You {adverb}work": [when(unit, span) for span in spans if span not in on_call],
        f"You are {adverb}on call": [when(unit, Span.of(span)) for span in on_call],
    }
    return "".join(f" {verb} {joiner.join(hours)}." for verb, hours in lists.items() if hours)
