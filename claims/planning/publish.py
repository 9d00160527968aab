"""Carrying out a plan: all of it in one transaction, with one text for each person."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy

from django.db import connection
from django.db.models import Q

from claims.planning.merge import Edit
from claims.planning.names import NEW
from claims.planning.plan import Plan, interview_for
from claims.planning.roster_file import Entry
from claims.roster.models import Answer, Leave, Listing, Shift
from claims.sheets.interview import Interview, Kind
from claims.sheets.workbook import Sheet
from claims.staff.changes import Actor, Change, changing
from claims.staff.models import Access, Event, Unit
from claims.staff.people import Details, enrol
from claims.staff.refusals import Code, Refusal
from claims.staff.units import role_named
from claims.swaps.models import Claim, Posting, Trade
from claims.swaps.moves import release
from claims.swaps.texts import News, announce, rosters
from notifications.outbox import drop_texts_about, queue_texts

BATCH = 1000
OUTDATED = "The floor has changed since that preview, so nothing was published. Check it again."


def publish_roster(
    *,
    by: Actor,
    unit: Unit,
    sheets: Sequence[Sheet],
    answers: Mapping[str, str] | None = None,
    seen: str = "",
) -> Plan:
    """`seen` is the fingerprint of the plan that she previewed."""
    with changing(unit.pk, by=by, needs=Access.SCHEDULER) as change:
        change.lock_people(*unit.memberships.values_list("person", flat=True))
        plan = Plan(change.unit, sheets, interview_for(unit, answers or {}), change.now)
        if seen and seen != plan.fingerprint:
            raise Refusal(Code.CHANGED, OUTDATED)
        plan.interview.require_settled()
        _Publisher(change, plan).run()
        _remember(unit, plan.interview)
    return plan


class _Publisher:
    def __init__(self, change: Change, plan: Plan) -> None:
        self.change, self.plan, self.merge, self.unit = change, plan, plan.merge, change.unit
        self.person_ids: dict[int | None, int | None] = {None: None} | {
            pk: pk for pk in plan.people
        }
        for stand_in, member in plan.newcomers.items():
            self.person_ids[stand_in] = enrol(change, Details.of(member)).person_id
        names = {entry.role for entry in plan.roster.entries} | {*self.merge.floor.roles.values()}
        self.roles = {name: role_named(self.unit, name).pk for name in sorted(names)}

    def run(self) -> None:
        plan, change = self.plan, self.change
        touched = [edit.before for edit in plan.edits if edit.before]
        were_posted = set(
            Posting.objects.live().filter(shift__in=touched).values_list("shift", flat=True)
        )
        news = [item for shift in _with_arrangements(touched) for item in release(change, shift)]
        self._write_shifts(self._write_listings())
        self._forget_listings()
        self._write_leave()
        if plan.changes_nothing:
            return
        event = change.record("roster_imported", f"{change.by.name} published a roster of {plan}")
        Event.objects.bulk_create(
            (self._history(edit, edit.before) for edit in plan.edits if edit.before), BATCH
        )
        self._tell(event, news, were_posted)

    def _write_listings(self) -> dict[Entry, Listing]:
        listings = dict(self.merge.unchanged)
        for entry, listing in listings.items():
            if listing.role_id != self.roles[entry.role]:
                Listing.objects.filter(pk=listing.pk).update(role=self.roles[entry.role])
        new = {
            entry: Listing(
                unit_id=self.unit.pk,
                person_id=self.person_ids[entry.person_id],
                role_id=self.roles[entry.role],
                starts_at=entry.starts_at,
                ends_at=entry.ends_at,
            )
            for entry in self.plan.roster.entries
            if entry not in listings
        }
        Listing.objects.bulk_create(new.values(), BATCH)
        return listings | new

    def _write_shifts(self, listings: Mapping[Entry, Listing]) -> None:
        shifts = {shift.pk: copy(shift) for shift in self.merge.relisted}
        for shift, entry in self.merge.relisted.items():
            shifts[shift.pk].listing_id = listings[entry].pk
        added = []
        for edit in self.plan.edits:
            if edit.before:
                shift = shifts.setdefault(edit.before.pk, copy(edit.before))
            else:
                added.append(shift := Shift(source=Shift.Source.FILE))
            self._apply(edit, shift, listings)
        with connection.cursor() as cursor:
            # Between two batches she may hold both the old shift and the new.
            cursor.execute("SET CONSTRAINTS nobody_in_two_places DEFERRED")
            Shift.objects.bulk_create(
                [*shifts.values(), *added],
                BATCH,
                update_conflicts=True,
                unique_fields=["id"],
                update_fields=[one.name for one in Shift._meta.fields if not one.primary_key],
            )
            cursor.execute("SET CONSTRAINTS nobody_in_two_places IMMEDIATE")

    def _apply(self, edit: Edit, shift: Shift, listings: Mapping[Entry, Listing]) -> None:
        shift.unit = self.unit
        if after := edit.after:
            shift.holder_id, shift.role_id = (
                self.person_ids[after.person_id],
                self.roles[after.role],
            )
        else:
            shift.cancelled_at = self.change.now
        if entry := edit.listed_as:
            shift.listing_id, shift.listed_for_id = listings[entry].pk, listings[entry].person_id
            shift.set_hours(entry.starts_at, entry.ends_at)
        if entry or not after:
            shift.mark_official()

    def _forget_listings(self) -> None:
        """Those that the file dropped, and those whose shifts it now has under other names."""
        still_listed = {listing.pk for listing in self.merge.unchanged.values()}
        moved = [*self.merge.relisted, *(edit.before for edit in self.plan.edits if edit.before)]
        emptied = Q(
            pk__in={shift.listing_id for shift in moved} - still_listed - {None}, shifts=None
        )
        self.unit.listings.filter(
            emptied | Q(pk__in=[one.pk for one in self.merge.dropped])
        ).delete()

    def _write_leave(self) -> None:
        Leave.objects.filter(pk__in=[one.pk for one in self.plan.leave_removed.values()]).delete()
        days = [
            Leave(
                unit=self.unit, person_id=self.person_ids[person_id] or 0, day=day, from_file=True
            )
            for person_id, day in self.plan.leave_added
        ]
        Leave.objects.bulk_create(days, BATCH)

    def _history(self, edit: Edit, shift: Shift) -> Event:
        verb = "changed" if edit.after else "removed"
        summary = f"{self.change.by.name} {verb} it with a new roster: {self.plan.describe(edit)}."
        return self.change.event("republished", summary, shift_id=shift.pk)

    def _tell(self, event: Event, news: list[News], were_posted: set[int]) -> None:
        plan, outdated = self.plan, defaultdict(list)
        for edit in plan.edits:
            if edit.before:
                for person_id in (edit.before.holder_id, edit.after and edit.after.person_id):
                    outdated[person_id].append(edit.before.topic)
        texts = []
        for person_id in plan.to_text:
            person, difference = plan.people[person_id].person, plan.differences[person_id]
            her_claims = [item.shift for item in news if item.to == person]
            if topics := [*outdated[person_id], *(shift.topic for shift in her_claims)]:
                drop_texts_about(topics, to=str(person.phone))
            texts.append(
                rosters.changed(
                    self.unit,
                    event,
                    str(person.phone),
                    gained=difference.gained,
                    lost=difference.lost,
                    posting_closed=any(shift.pk in were_posted for shift in difference.lost),
                    swap_off=bool(her_claims),
                )
            )
        queue_texts(texts, cause=event.summary, now=self.change.now)
        told = set(plan.to_text)
        announce(self.change, event, *(item for item in news if item.to and item.to.pk not in told))


def _with_arrangements(shifts: Sequence[Shift]) -> list[Shift]:
    """Most shifts have never been posted, and need no releasing."""
    trades = Trade.objects.proposed()
    arranged = {
        *Posting.objects.filter(shift__in=shifts).values_list("shift", flat=True),
        *Claim.objects.pending().values_list("in_return", flat=True),
        *(pk for pair in trades.values_list("mine", "theirs") for pk in pair),
    }
    return [shift for shift in shifts if shift.pk in arranged]


def _remember(unit: Unit, interview: Interview) -> None:
    lasting = {Kind.SHEET, Kind.START, Kind.DATES, Kind.CODE, Kind.NAME}
    # Codes are kept even if this file has no use for them, since the next one may.
    answers = {
        key: text for key, text in interview.given.items() if key.startswith(f"{Kind.CODE}:")
    }
    for key, question in interview.asked.items():
        if question.kind in lasting and (question.kind, question.answer) != (Kind.NAME, NEW):
            answers[key] = question.answer
    Answer.objects.bulk_create(
        [Answer(unit=unit, question=key, text=text) for key, text in answers.items()],
        update_conflicts=True,
        unique_fields=["unit", "question"],
        update_fields=["text"],
    )
