"""Publishing carries out a plan in one transaction, and sends each person one text."""

from collections import defaultdict
from collections.abc import Mapping
from copy import copy
from datetime import date, timedelta
from functools import cached_property

from django.db.models import Q

from claims.planning.draft import Draft, Entry
from claims.planning.merging.merge import Edit
from claims.planning.plan import OFFER_OPEN, Difference, Plan
from claims.roster.leave import save_leave
from claims.roster.models import Leave, Listing, Shift, SignUp
from claims.roster.picks import release_as_scheduled
from claims.rules.commitments import days_that_count
from claims.rules.kinds import FLOOR, WITH_PATIENTS
from claims.rules.needs import Need, length_of
from claims.sheets.interview import Interview
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Span
from claims.staff.models import Access, Event, Membership, Person, Unit
from claims.staff.people import enroll
from claims.staff.refusals import Code, NotYours, Refusal
from claims.staff.units import role_named
from claims.staff.unreachable import note_unreachable_people
from claims.swaps.lifecycle import Terms
from claims.swaps.models import LIVE
from claims.swaps.moves import Move, Moved, move_hours
from claims.swaps.moves.on_flag import AlreadyListed
from claims.swaps.people.leavers import deactivate
from claims.swaps.postings import put_on_offer
from claims.swaps.texts import News, announce, rosters
from notifications.outbox import queue_texts

BATCH = 1000
OUTDATED = "The schedule changed after this preview, so nothing was published. Check it again."


def publish_draft(
    *, by: Actor, unit: Unit, draft: Draft, interview: Interview | None = None, seen: str = ""
) -> Plan:
    """Publish the draft and return the plan that was carried out.

    `interview` has the scheduler's answers to any conflicts. `seen` is the fingerprint of the
    preview that they saw.
    """
    interview = interview or Interview()
    with changing(unit.pk, by=by, access=Access.SCHEDULER) as change:
        plan = Plan(change.unit, draft, interview, change.now)
        change.lock_people(*plan.affected_holder_ids)
        if plan.merge.floor.has_changed_elsewhere():
            plan = Plan(change.unit, draft, interview, change.now)
        if seen and seen != plan.fingerprint:
            raise Refusal(Code.CHANGED, OUTDATED)
        interview.require_settled()
        _Publisher(change, plan).run()
    return plan


class _Publisher:
    def __init__(self, change: Change, plan: Plan) -> None:
        self.change, self.plan, self.merge, self.unit = change, plan, plan.merge, change.unit
        self.people: dict[int | None, Person] = {
            person_id: member.person for person_id, member in plan.people.items()
        }
        for stand_in, details in plan.newcomers.items():
            self.people[stand_in] = enroll(change, details).person
        names = {entry.role for entry in plan.draft.entries} | {*self.merge.floor.roles.values()}
        self.roles = {name: role_named(self.unit, name) for name in sorted(names)}

    def run(self) -> None:
        plan, change = self.plan, self.change
        listings = self._write_listings()
        relisted = {shift.pk: copy(shift) for shift in self.merge.relisted}
        for shift, entry in self.merge.relisted.items():
            relisted[shift.pk].listing = listings[entry]
        Shift.objects.bulk_update(relisted.values(), ["listing"], BATCH)
        self._write_leave()
        vacancies = [shift for shift in plan.unoffered if isinstance(shift, Shift)]
        if not plan.changes_nothing:
            event = change.record(Kind.ROSTER_IMPORTED, facts=plan.totals)
            moves = [self._move(edit, relisted, listings) for edit in plan.edits]
            moved = move_hours(change, *moves, on_flag=AlreadyListed())
            self._notify(event, moved)
            if not plan.draft.signup:
                added = (
                    edit.after for edit in plan.edits if edit.after and edit.after.kind == FLOOR
                )
                release_as_scheduled(
                    self.unit, ((entry.person_id, Span.of(entry)) for entry in added)
                )
            vacancies += [
                moved.current(move.shift) for move in moves if not (move.to or move.cancels)
            ]
        self._delete_old_listings()
        if plan.interview.given.get(OFFER_OPEN):
            self._offer(vacancies)
        for member in plan.leavers:
            self._deactivate(member)

    def _deactivate(self, member: Membership) -> None:
        try:
            deactivate(by=self.change.by, member=member)
        except NotYours as refusal:  # The page can offer the other answers.
            raise Refusal(Code.BAD_INPUT, str(refusal)) from None

    def _offer(self, vacancies: list[Shift]) -> None:
        ahead = self.unit.shifts.standing().filter(ends_at__gt=self.change.now)
        unposted = ahead.filter(pk__in=[shift.pk for shift in vacancies]).exclude(
            postings__status__in=LIVE
        )
        for shift in unposted.select_related("role").order_by("starts_at", "pk"):
            put_on_offer(self.change, shift, Terms())

    def _write_listings(self) -> dict[Entry, Listing]:
        listings = dict(self.merge.unchanged)
        for entry, listing in listings.items():
            role, kind = self.roles[entry.role], entry.kind
            if (listing.role_id, listing.kind) != (role.pk, kind):
                Listing.objects.filter(pk=listing.pk).update(role=role, kind=kind)
        new = {
            entry: Listing(
                unit_id=self.unit.pk,
                person=self.people.get(entry.person_id),
                role=self.roles[entry.role],
                starts_at=entry.starts_at,
                ends_at=entry.ends_at,
                kind=entry.kind,
            )
            for entry in self.merge.to_list
        }
        Listing.objects.bulk_create(new.values(), BATCH)
        return listings | new

    def _move(
        self, edit: Edit, relisted: Mapping[int, Shift], listings: Mapping[Entry, Listing]
    ) -> Move:
        before, after, entry = edit.before, edit.after, edit.listed_as
        subject = edit.subject
        if before:
            shift = relisted.get(before.pk) or copy(before)
            shift.holder = self.people.get(before.holder_id)
        else:
            shift = Shift(
                source=Shift.Source.FILE, starts_at=subject.starts_at, ends_at=subject.ends_at
            )
        shift.unit, shift.role = self.unit, self.roles[self.merge.floor.role(before or subject)]
        if entry:
            shift.listed_for = self.people.get(entry.person_id)
        if entry and entry in listings:
            shift.listing = listings[entry]
        return Move(
            shift,
            self.people.get(after.person_id) if after else shift.holder,
            Kind.REPUBLISHED if before else None,
            new_hours=Span.of(entry) if entry else None,
            new_role=self.roles[after.role] if after else None,
            new_kind=after.kind if after else None,
            cancels=not after,
            is_official=bool(entry or not after)
            and not (before and before.whole_id in self._unofficial_whole_ids),
        )

    @cached_property
    def _unofficial_whole_ids(self) -> set[int]:
        """Return the ids of the shifts that must stay marked as not in the official schedule.

        Editing ShiftSwap's own copy of a swap, in the grid or an export, does not enter it there.
        """
        draft = self.plan.draft
        shifts = self.merge.floor.shifts if draft.amends or draft.export else ()
        return {shift.whole_id for shift in shifts if not shift.is_as_official}

    def _delete_old_listings(self) -> None:
        """Delete the listings that the file dropped, or whose shifts it now lists under others."""
        still_listed = {listing.pk for listing in self.merge.unchanged.values()}
        moved = [*self.merge.relisted, *(edit.before for edit in self.plan.edits if edit.before)]
        emptied = Q(
            pk__in={shift.listing_id for shift in moved} - still_listed - {None}, shifts=None
        )
        self.unit.listings.filter(
            emptied | Q(pk__in=[listing.pk for listing in self.merge.dropped])
        ).delete()

    def _write_leave(self) -> None:
        Leave.objects.filter(
            pk__in=[leave.pk for leave in self.plan.leave_removed.values()]
        ).delete()
        days = [
            Leave(unit=self.unit, person=self.people[person_id], day=day, from_file=True)
            for person_id, day in self.plan.leave_added
        ]
        save_leave(days)

    def _notify(self, event: Event, moved: Moved) -> None:
        plan, news = self.plan, moved.news
        unposted = {
            edit.before.holder_id
            for edit in plan.edits
            if edit.before and edit.before.pk in moved.unposted and edit.before.ends_at > plan.now
        }
        texts = []
        for person_id in plan.to_tell:
            person = plan.people[person_id].person
            difference = plan.differences.get(person_id, Difference([], []))
            own_news = [item for item in news if item.to == person]
            texts += rosters.changed(
                self.change,
                event,
                person,
                gained=difference.gained,
                lost=difference.lost,
                posting_closed=person_id in unposted,
                swap_off=any(map(self._is_still_canceled, own_news)),
                period=self._period_for(person_id),
            )
        queue_texts(texts, cause=event.summary, now=self.change.now)
        note_unreachable_people(self.change, (self.people[pk] for pk in plan.to_tell))
        told = set(plan.to_tell)
        untold = (item for item in news if item.to and item.to.pk not in told)
        announce(self.change, event, *filter(self._is_still_canceled, untold))

    def _period_for(self, person_id: int) -> rosters.PublishedPeriod | None:
        plan = self.plan
        if not (signup := plan.draft.signup):
            return None
        picks, moved = plan.picks.get(person_id, []), plan.moved_picks.get(person_id, [])
        return rosters.PublishedPeriod(signup, picks, moved, self._count_shifts(person_id, signup))

    def _count_shifts(self, person_id: int, signup: SignUp) -> int:
        """Count a person's shifts in a period as their commitments do.

        Someone who has only other hours, such as a class, must not be told that they have none.
        """
        unit, dates = self.unit, set(signup.dates)
        hours_on: dict[date, timedelta] = defaultdict(timedelta)
        for shift in self.plan.outcome.get(person_id, ()):
            day = shift.workday if isinstance(shift, Shift) else unit.clock.date_of(shift.starts_at)
            hours_on[day] += Span.of(shift).length * (shift.kind in WITH_PATIENTS)
        role = self.plan.people[person_id].role.name
        needs = (need for need in map(Need.of, unit.needs) if need.role == role)
        shortest = min((length_of(need.start, need.end) for need in needs), default=timedelta.max)
        whole_shift = shortest - unit.handover
        return len(days_that_count(hours_on, whole_shift) & dates or hours_on.keys() & dates)

    def _is_still_canceled(self, request: News) -> bool:
        """Return whether a failed request is still worth reporting.

        It is not if the new schedule gives the requester those same hours.
        """
        difference = self.plan.differences.get(request.to.pk if request.to else 0)
        return not difference or bool(
            Span.of(request.hours or request.shift).without(*difference.gained)
        )
