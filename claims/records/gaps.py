"""This module works out what to post to fill a gap, and who is available for it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache, cached_property
from statistics import mode
from typing import NamedTuple

from claims.records.coverage import Coverage
from claims.records.crews import SHORTEST_SHOWN, Gap
from claims.records.staffing import working_day
from claims.roster.models import Leave, Shift
from claims.roster.parts import remaining_hours
from claims.roster.wishes import wishlists_on
from claims.rules.fitness import has_qualification
from claims.rules.needs import Times, times_for
from claims.rules.wishes import Wish, Wishlists
from claims.staff.changes import Actor, changing
from claims.staff.formats.local_time import Span, joined
from claims.staff.models import Access, Membership, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.staff.units import role_named
from claims.swaps.postings import MOST_AT_ONCE, post_shift, post_vacancy
from claims.swaps.schedules import valid_through

DAY = timedelta(days=1)


class ToPost(NamedTuple):
    """This is what it takes to offer all of a gap to the staff."""

    unposted: list[int]  # the ids of open shifts that are not posted
    new: list[tuple[Span, int]]  # the hours that have no open shift, with how many they lack
    hours: Span  # what is left of the gap

    @property
    def total(self) -> int:
        return len(self.unposted) + sum(count for _, count in self.new)

    @property
    def only_for(self) -> Sequence[Span]:
        """Return the hours to post, if open shifts cover the rest of the gap."""
        new = joined(span for span, _ in self.new)
        return new if not self.unposted and new != [self.hours] else ()


class GapCard(NamedTuple):
    gap: Gap
    to_post: int  # 0 if the gap is already posted
    available: list[str]
    only_for: Sequence[Span] = ()  # the hours to post, if open shifts cover the rest of the gap


@dataclass
class Gaps:
    """This class looks at the gaps in one coverage. It runs no query unless there is a gap."""

    coverage: Coverage

    def __post_init__(self) -> None:
        self.unit, self.now = self.coverage.unit, self.coverage.now
        self._if_filled = cache(self.coverage.staffing.if_filled)

    @classmethod
    def around(cls, unit: Unit, now: datetime, hours: Span) -> "Gaps":
        return cls(Coverage(unit, now, working_day(unit.clock, hours.starts_at), days=1))

    def cards(self, gaps: Sequence[Gap]) -> list[GapCard]:
        return list(map(self._card, gaps))

    def _card(self, gap: Gap) -> GapCard:
        to_post = self.to_post(gap)
        return GapCard(gap, to_post.total, self._available_for(gap), to_post.only_for)

    def find(self, who: str, hours: Span) -> Gap | None:
        """Return the gap in this role or qualification that has most of these hours."""
        gaps = self.coverage.gaps_within(hours.ends_at - self.now)
        return next(
            (gap for gap in gaps if gap.who == who and hours.mostly_overlaps(gap.stretch)), None
        )

    def to_post(self, gap: Gap) -> ToPost:
        hours = remaining_hours(gap.stretch, self.now)
        open_shifts = [
            duty
            for duty in self.coverage.staffing.shifts
            if not duty.holder_id and hours.mostly_overlaps(duty)
            if (duty.role == gap.who if gap.is_role else gap.who in self._requirements[duty.pk])
        ]
        if gap.is_role:
            stretches = self._if_filled(gap.who).between(*hours)
            lacking = [(Span.of(stretch), stretch.short) for stretch in stretches]
        else:
            lacking = [(hours, gap.stretch.short - len(open_shifts))]
        return ToPost(
            [duty.pk for duty in open_shifts if not duty.is_posted][: gap.stretch.short],
            [
                (span, min(count, MOST_AT_ONCE))
                for span, count in lacking
                if count > 0 and span.length >= SHORTEST_SHOWN
            ],
            hours,
        )

    def post(self, by: Actor, gap: Gap, usual: Sequence[Times] = ()) -> int:
        """Post the shifts that a gap lacks, and return how many. The unit must be locked.

        A shift gets the hours of any `usual` one that differs from it only by the handover.
        """
        unit, clock, to_post = self.unit, self.unit.clock, self.to_post(gap)
        for shift in unit.shifts.filter(pk__in=to_post.unposted):
            post_shift(by=by, shift=shift)
        roles = (
            [gap.who] if gap.is_role else [member.role.name for member in self.who_can_fill(gap)]
        )
        if to_post.new and not roles:
            says = f"Nobody on the staff has {gap.who}, so nobody could take it."
            raise Refusal(Code.RULE, says)
        for span, count in to_post.new:
            day, (start, end) = clock.date_of(span.starts_at), map(clock.local, span)
            times = times_for((start.time(), end.time()), usual, self.coverage.handover)
            post_vacancy(
                by=by,
                unit=unit,
                role=role_named(unit, mode(roles)),
                day=day,
                start=times[0],
                end=times[1],
                requires=[] if gap.is_role else [gap.who],
                count=count,
            )
        return to_post.total

    def who_can_fill(self, gap: Gap) -> list[Membership]:
        members = [member for member in self._members if not member.is_orienting_on(gap.day)]
        if gap.is_role:
            return [member for member in members if member.role.name == gap.who]
        return [
            member
            for member in members
            if has_qualification(
                valid_through(member.qualifications), gap.who, gap.stretch.ends_at, self.unit.clock
            )
        ]

    def _available_for(self, gap: Gap) -> list[str]:
        """Return the names of those who marked these hours available, and are still free."""
        handover = self.unit.handover
        willing = {
            person_id
            for person_id, wishlist in self._wishlists.items()
            if wishlist.about(gap.stretch, self.unit.clock, gap.day) == Wish.EXTRA
            if not any(
                shift.overlaps_beyond(handover, gap.stretch) for shift in self._busy[person_id]
            )
            if (person_id, gap.day) not in self._time_off
        }
        members = self.who_can_fill(gap) if willing else []
        return [member.person.name for member in members if member.person_id in willing]

    @cached_property
    def _members(self) -> list[Membership]:
        members = self.unit.memberships.current().select_related("person", "role")
        return list(members.order_by("person__name"))

    @cached_property
    def _wishlists(self) -> Wishlists:
        dates = self.coverage.dates
        return wishlists_on(self.unit, dates[0] - DAY, dates[-1])

    @cached_property
    def _busy(self) -> dict[int | None, list[Span]]:
        shifts = Shift.objects.during(*self.coverage.staffing.period).worked()
        rows = shifts.filter(holder__in=list(self._wishlists))
        busy: dict[int | None, list[Span]] = defaultdict(list)
        for holder_id, start, end in rows.values_list("holder", "starts_at", "ends_at"):
            busy[holder_id].append(Span(start, end))
        return busy

    @cached_property
    def _time_off(self) -> set[tuple[int, date]]:
        dates = self.coverage.dates
        days_off = Leave.objects.filter(
            person__in=list(self._wishlists), day__range=(dates[0] - DAY, dates[-1])
        )
        return set(days_off.values_list("person", "day"))

    @cached_property
    def _requirements(self) -> dict[int, list[str]]:
        open_ids = [duty.pk for duty in self.coverage.staffing.shifts if not duty.holder_id]
        rows = Shift.objects.filter(pk__in=open_ids).values_list("pk", "requires")
        return defaultdict(list, rows)


def post_gap(*, by: Actor, unit: Unit, who: str, hours: Span, seen: str) -> ToPost:
    """Post the shifts that a gap lacks, and return them. `seen` is how many the page showed.

    The gap is counted again under the unit's lock, so two charge nurses cannot both post it.
    """
    with changing(unit.pk, by=by, access=Access.CHARGE) as change:
        gaps = Gaps.around(change.unit, change.now, hours)
        gap = gaps.find(who, hours)
        if not gap or not (to_post := gaps.to_post(gap)).total:
            raise AlreadyDone("That gap has already been posted or filled.")
        if str(to_post.total) != seen or gap.stretch.ends_at != hours.ends_at:
            raise Refusal(
                Code.CHANGED, "That gap just changed, so nothing was posted. Check it again."
            )
        gaps.post(by, gap)
        return to_post
