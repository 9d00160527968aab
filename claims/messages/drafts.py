"""A draft is a message that has not been sent. Its plan says whom it would reach, and when."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto
from functools import cached_property

from claims.messages.models import MESSAGE_LENGTH, Reader, StaffMessage
from claims.messages.texts import body_of
from claims.records.coverage import Coverage
from claims.records.staffing import working_day
from claims.rules.kinds import ON_CALL
from claims.staff.fingerprints import fingerprint
from claims.staff.formats.names import role_key, tidy
from claims.staff.models import Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.staff.texting import devices_of
from claims.staff.unreachable import why_unreachable
from claims.swaps.schedules import next_awake, work_around
from notifications.carrier.flow import Flow, flow_at
from notifications.carrier.pacing import time_for_a_segment
from notifications.channels.sms.gsm import segments_in
from notifications.questions import last_text_failed_among
from notifications.terms import SMS

MOST_IN_A_DAY = 20
REPEAT_WINDOW = timedelta(minutes=10)


class To(StrEnum):
    EVERYONE = auto()
    NOW = auto()
    NEXT = auto()
    ROLE = auto()


GROUP_NAMES = {To.EVERYONE: "Everyone", To.NOW: "On now", To.NEXT: "Next crew"}


@dataclass(frozen=True, kw_only=True)
class Draft:
    body: str
    units: Sequence[Unit]
    to: To = To.EVERYONE
    role: str = ""
    is_urgent: bool = False
    days: int = 1  # how long it stays pinned


@dataclass(frozen=True)
class Plan:
    draft: Draft
    sender: Person | None
    now: datetime

    @cached_property
    def message(self) -> StaffMessage:
        """Return the message without saving it."""
        draft = self.draft
        return StaffMessage(
            unit_ids=sorted(unit.pk for unit in draft.units),
            sender=self.sender,
            body=tidy(draft.body),
            to=GROUP_NAMES.get(draft.to, draft.role),
            is_urgent=draft.is_urgent,
            sent_at=self.now,
            expires_at=self.now + timedelta(days=draft.days),
        )

    @cached_property
    def readers(self) -> dict[Person, Unit]:
        """Return each person once, by name, with the unit that their text comes from."""
        return {
            person: unit
            for person, unit in self._group.items()
            if person.pk not in self._already_sent_to
        }

    @cached_property
    def unreachable(self) -> dict[Person, str]:
        """Return who probably can't be reached. A phone whose last text failed is tried anyway."""
        devices = devices_of(self.readers)
        phones = {
            person.phone: person
            for person in self.readers
            if person.phone and person.pk not in devices
        }
        failed = {
            phones[phone]: "Our last text to them failed, so call them."
            for phone in sorted(last_text_failed_among(phones))
        }
        return failed | why_unreachable(self.readers)

    @cached_property
    def reached(self) -> list[Person]:
        return [person for person in self.readers if person not in self.unreachable]

    @cached_property
    def wake_times(self) -> list[datetime]:
        """Return when each text that waits for the end of quiet hours would go, in order."""
        people = [] if self.draft.is_urgent else self.reached
        work = work_around([person.pk for person in people], self.now)
        times = (
            next_awake(person, self.readers[person], self.now, work[person.pk]) for person in people
        )
        return sorted(moment for moment in times if moment > self.now)

    @property
    def sent_now(self) -> int:
        return len(self.reached) - len(self.wake_times)

    @property
    def text(self) -> str:
        return body_of(self.message, self.draft.units[0])

    @cached_property
    def flow(self) -> Flow:
        return flow_at(self.now)

    @property
    def takes(self) -> timedelta:
        """Return about how long the texts that go now would take, with those already waiting."""
        own = self.sent_now * segments_in(self.text) * time_for_a_segment(SMS)
        return max(own + self.flow.line.takes, timedelta(seconds=1))

    @property
    def seen(self) -> str:
        message, people = self.message, [person.pk for person in self.readers]
        return fingerprint(message.body, message.unit_ids, message.is_urgent, people)

    def require_sendable(self) -> None:
        body = self.message.body
        if not body:
            raise Refusal(Code.BAD_INPUT, "The message is empty.")
        if len(body) > MESSAGE_LENGTH:
            says = f"The message has {len(body):,} characters. The limit is {MESSAGE_LENGTH}."
            raise Refusal(Code.BAD_INPUT, says)
        if not self._group:
            raise Refusal(Code.NOT_FOUND, "Nobody else is in that group, so nothing was sent.")
        if not self.readers:
            raise AlreadyDone("That message was just sent, so it is not sent again.")
        today = StaffMessage.objects.filter(sent_at__gt=self.now - timedelta(hours=24))
        for unit in self.draft.units:
            if (
                today.filter(expires_at__gt=self.now, unit_ids__contains=[unit.pk]).count()
                >= MOST_IN_A_DAY
            ):
                says = f"{unit.name} has had {MOST_IN_A_DAY} messages in the last 24 hours"
                raise Refusal(Code.LIMIT, f"{says}, which is the limit. Nothing was sent.")

    @cached_property
    def _group(self) -> dict[Person, Unit]:
        units = {pk: unit for unit in reversed(self.draft.units) for pk in self._ids_on(unit)}
        people = Person.objects.filter(pk__in=filter(None, units)).order_by("name", "pk")
        return {person: units[person.pk] for person in people if person != self.sender}

    @cached_property
    def _already_sent_to(self) -> set[int]:
        """Return who was just sent the same words. Making them urgent is not a repeat."""
        recent = Reader.objects.filter(
            message__body=self.message.body,
            message__sent_at__gt=self.now - REPEAT_WINDOW,
            message__expires_at__gt=self.now,
            message__withdrawn_at=None,
            message__is_urgent__in={True, self.draft.is_urgent},
        )
        return set(recent.values_list("person", flat=True))

    def _ids_on(self, unit: Unit) -> list[int | None]:
        if self.draft.to in {To.EVERYONE, To.ROLE}:
            staff = unit.memberships.current().values_list("person", "role__name")
            wanted = role_key(self.draft.role)
            return [
                pk for pk, role in staff if self.draft.to == To.EVERYONE or role_key(role) == wanted
            ]
        coverage = Coverage(unit, self.now, working_day(unit.clock, self.now))
        crews = [coverage.on_now]
        if self.draft.to == To.NEXT:
            # This is the next change of shift, and anyone who starts before it.
            sizes = [len(crew.shifts) for crew in coverage.up_next]
            crews = coverage.up_next[: sizes.index(max(sizes)) + 1] if sizes else []
        duties = (duty for crew in crews for duty in [*crew.duties, *crew.others])
        return [duty.holder_id for duty in duties if duty.kind != ON_CALL]
