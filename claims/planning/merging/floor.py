"""The floor as it stands around a file's dates, arranged for the questions that a merge asks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import cached_property

from django.db.models import Q

from claims.planning.draft import Draft, Entry
from claims.roster.models import Leave, Listing, Shift, busy_until
from claims.staff.events import CHANGES_A_SHIFT, Kind
from claims.staff.formats.local_time import Span, dates_from
from claims.staff.models import Unit
from claims.swaps.models import Claim, Posting, Trade
from claims.swaps.texts import describe

DAY = timedelta(days=1)
# Far enough either side to find a run of days, or a heavy week, that the file's shifts join.
MARGIN = 7 * DAY

Key = tuple[int | None, datetime, datetime, str]
ByStart = dict[tuple[int | None, datetime], list[Shift]]


class Floor:
    def __init__(self, unit: Unit, draft: Draft) -> None:
        self.unit = unit
        self.start = unit.clock.instant(min(draft.days))
        self.end = unit.clock.instant(max(draft.days) + DAY)
        self.roles = {role.pk: role.name for role in unit.roles.all()}
        listings = unit.listings.filter(starts_at__gte=self.start, starts_at__lt=self.end)
        self.listings = list(listings.order_by("pk"))
        around = Q(starts_at__range=(self.start - MARGIN, self.end + MARGIN))
        exported = {entry.shift_id for entry in draft.entries} - {0}
        self.shifts = list(
            unit.shifts.standing()
            .filter(around | Q(listing__in=listings) | Q(pk__in=exported))
            .order_by("starts_at", "pk")
        )
        staff = [person_id for person_id in draft.listed if person_id]
        self._elsewhere = (
            Shift.objects.standing().filter(around, holder__in=staff).exclude(unit=unit)
        )
        self.elsewhere = list(self._elsewhere.all())
        leave = unit.leave.filter(day__range=(min(draft.days), max(draft.days)))
        self.leave: dict[tuple[int, date], Leave] = {(one.person_id, one.day): one for one in leave}
        elsewhere = Leave.objects.filter(person__in=staff).exclude(unit=unit)
        self.leave_elsewhere = set(
            elsewhere.filter(day__in=draft.days).values_list("person", "day")
        )

        self.pieces_of: dict[int | None, list[Shift]] = defaultdict(list)
        self.by_holder: ByStart = defaultdict(list)
        self.by_first_holder: ByStart = defaultdict(list)
        self._by_day: dict[tuple[int | None, date], list[Shift]] = defaultdict(list)
        for shift in self.shifts:
            self.pieces_of[shift.listing_id].append(shift)
            self.by_holder[shift.holder_id, shift.starts_at].append(shift)
            self.by_first_holder[shift.listed_for_id, shift.starts_at].append(shift)
        for shift in [*self.shifts, *self.elsewhere]:
            self._by_day[shift.holder_id, shift.starts_at.date()].append(shift)

    def has_changed_elsewhere(self) -> bool:
        """This unit's lock does not hold its people's other units still."""
        return {one.state for one in self._elsewhere.all()} != {one.state for one in self.elsewhere}

    def has_changed(self, shift: Shift, *, since: int = 0) -> bool:
        """Return whether any piece of it has changed since the event with that id."""
        return self._last_changes.get(shift.whole_id, (0, ""))[0] > since

    def was_republished(self, shift: Shift) -> bool:
        """Return whether its last change was a scheduler's, by file or in the grid."""
        return self._last_changes.get(shift.whole_id, (0, ""))[1] == Kind.REPUBLISHED

    def hours_lost(self, *, since: int) -> dict[int | None, list[Span]]:
        """Return the hours of each person's, and of open shifts, that changed after that event."""
        events = self.unit.events.filter(
            Q(starts_at__lt=self.end + DAY, ends_at__gt=self.start) | Q(facts__has_key="in_return"),
            pk__gt=since,
            kind__in=CHANGES_A_SHIFT,
        )
        lost: dict[int | None, list[Span]] = defaultdict(list)
        rows = events.values_list("giver", "starts_at", "ends_at", "taker", "facts__in_return")
        for giver_id, start, end, taker_id, in_return in rows:
            lost[giver_id] += [Span(start, end)] if start and end else []
            lost[taker_id] += [Span.read(in_return)] if in_return else []
        for piece in self.canceled:  # A piece that rejoins another has no event of its own.
            if piece.joined_into_id and self.has_changed(piece, since=since):
                lost[piece.holder_id].append(Span.of(piece))
        for shift in self.shifts:
            if shift.piece_of and self.has_changed(shift, since=since):
                lost[shift.holder_id].append(Span.of(shift))
        return lost

    def leave_taken_back(self, *, since: int) -> set[tuple[int, date]]:
        """Return each person and day whose time off was removed by hand after that event."""
        events = self.unit.events.filter(pk__gt=since, kind=Kind.LEAVE_REMOVED)
        return {
            (person_id, day)
            for person_id, *ends in events.values_list("person", "facts__first", "facts__last")
            for day in dates_from(*map(date.fromisoformat, ends))
        }

    def was_published(self, *, since: int) -> bool:
        return self.unit.events.filter(pk__gt=since, kind=Kind.ROSTER_IMPORTED).exists()

    def last_holder(self, shift: Shift) -> int | None:
        """Return the id of whoever holds this shift, or else of whoever last left it open."""
        return shift.holder_id or self._vacated_by.get(shift.whole_id)

    @cached_property
    def _whole_ids(self) -> dict[int, int]:
        return {shift.pk: shift.whole_id for shift in [*self.shifts, *self.canceled]}

    @cached_property
    def _vacated_by(self) -> dict[int, int | None]:
        wholes = self._whole_ids
        events = self.unit.events.filter(kind=Kind.VACATED, shift_id__in=wholes).order_by("pk")
        rows = events.values_list("shift_id", "giver")
        return {wholes[shift_id]: giver_id for shift_id, giver_id in rows if shift_id}

    @cached_property
    def canceled(self) -> list[Shift]:
        during = self.unit.shifts.filter(starts_at__gte=self.start, starts_at__lt=self.end)
        return list(during.exclude(cancelled_at=None))

    @cached_property
    def _last_changes(self) -> dict[int, tuple[int, str]]:
        wholes = self._whole_ids
        events = self.unit.events.about_shifts(wholes).filter(kind__in=CHANGES_A_SHIFT)
        rows = events.order_by("pk").values_list("pk", "kind", "shift_id", "other_shift_ids")
        return {
            wholes[shift_id]: (event_id, kind)
            for event_id, kind, first, others in rows
            for shift_id in [first, *(others or ())]
            if shift_id in wholes
        }

    def key(self, one: Entry | Listing | Shift) -> Key:
        """Equal for the same person at the same hours. Vacancies differ by role as well."""
        person_id = one.holder_id if isinstance(one, Shift) else one.person_id
        return person_id, one.starts_at, one.ends_at, "" if person_id else self.role(one)

    def role(self, one: Entry | Listing | Shift) -> str:
        return one.role if isinstance(one, Entry) else self.roles[one.role_id]

    def making_up(
        self, entry: Entry, among: ByStart, usable: Callable[[Shift], bool] = bool
    ) -> list[Shift]:
        """The shift that is this entry, or the parts that together are."""
        pieces: list[Shift] = []
        reached = entry.starts_at
        while reached < entry.ends_at:
            fitting = [
                shift
                for shift in among.get((entry.person_id, reached), ())
                if shift.ends_at <= entry.ends_at
                and (entry.person_id or self.role(shift) == entry.role)
                and usable(shift)
            ]
            if not fitting:
                return []
            pieces.append(max(fitting, key=lambda shift: shift.ends_at))
            reached = pieces[-1].ends_at
        return pieces

    def clashing_with(self, entry: Entry) -> Iterator[Shift]:
        free_at = busy_until(self.unit, entry.starts_at, entry.ends_at)
        for offset in range(-2, 3) if entry.person_id else ():
            for shift in self._by_day.get(
                (entry.person_id, entry.starts_at.date() + offset * DAY), ()
            ):
                if shift.starts_at < free_at and entry.starts_at < shift.busy_until:
                    yield shift

    def is_as_listed(self, listing: Listing, pieces: Sequence[Shift]) -> bool:
        """Whether the floor has left these hers, and all the listing's hours where they were."""
        whole = self.pieces_of[listing.pk]
        starts, ends = [one.starts_at for one in whole], [one.ends_at for one in whole]
        same_hours = [*starts, listing.ends_at] == [listing.starts_at, *ends]
        return same_hours and all(one.holder_id == listing.person_id for one in pieces)

    def swaps_on(self, shifts: Sequence[Shift]) -> list[str]:
        """Those that are waiting for an answer, in words."""
        requests = Claim.objects.pending().filter(
            Q(posting__shift__in=shifts) | Q(in_return__in=shifts)
        )
        trades = Trade.objects.proposed().filter(Q(mine__in=shifts) | Q(theirs__in=shifts))
        postings = self.unit.postings.filter(shift__in=shifts, status=Posting.Status.OPEN)
        return [
            *(
                f"{one.giver}'s posting of {describe(self.unit, one)}."
                for one in postings.exclude(giver=None).order_by("pk")
            ),
            *(
                f"{one.taker}'s request for {describe(self.unit, one)}."
                for one in requests.order_by("pk")
            ),
            *(
                f"{one.proposer}'s offer of {describe(self.unit, one.mine)} to {one.asked}."
                for one in trades.order_by("pk")
            ),
        ]
