"""The floor is the current schedule around a draft's dates, indexed for a merge to query."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import cached_property

from django.db.models import Q

from claims.planning.draft import Draft, Entry
from claims.roster.models import Leave, Listing, Shift, busy_until
from claims.rules.kinds import job_name
from claims.staff.events import CHANGES_A_SHIFT, Kind
from claims.staff.formats.local_time import Span, dates_from
from claims.staff.models import Unit
from claims.swaps.models import Claim, Posting, Trade
from claims.swaps.texts import describe

DAY = timedelta(days=1)
# The margin is wide enough to find any run of days or heavy week that the file's shifts join.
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
        self.leave: dict[tuple[int, date], Leave] = {(row.person_id, row.day): row for row in leave}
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
        """Return whether these people's shifts on other units have changed since they were read.

        This unit's lock does not prevent changes on other units.
        """
        return {shift.state for shift in self._elsewhere.all()} != {
            shift.state for shift in self.elsewhere
        }

    def has_changed(self, shift: Shift, *, since: int = 0) -> bool:
        """Return whether any piece of the shift has changed since the event with that id."""
        return self._last_changes.get(shift.whole_id, (0, ""))[0] > since

    def was_republished(self, shift: Shift) -> bool:
        """Return whether the shift was last changed by a scheduler, by file or in the grid."""
        return self._last_changes.get(shift.whole_id, (0, ""))[1] == Kind.REPUBLISHED

    def hours_lost(self, *, since: int) -> dict[int | None, list[Span]]:
        """Return the hours that changed after that event, by holder, with None for open shifts."""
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
        """Return the id of the shift's holder, or else of whoever last left it open."""
        return shift.holder_id or self._vacated_by.get(shift.whole_id)

    @cached_property
    def _whole_ids(self) -> dict[int, int]:
        return {shift.pk: shift.whole_id for shift in [*self.shifts, *self.canceled]}

    @cached_property
    def _vacated_by(self) -> dict[int, int | None]:
        whole_ids = self._whole_ids
        events = self.unit.events.filter(kind=Kind.VACATED, shift_id__in=whole_ids).order_by("pk")
        rows = events.values_list("shift_id", "giver")
        return {whole_ids[shift_id]: giver_id for shift_id, giver_id in rows if shift_id}

    @cached_property
    def canceled(self) -> list[Shift]:
        during = self.unit.shifts.filter(starts_at__gte=self.start, starts_at__lt=self.end)
        return list(during.exclude(cancelled_at=None))

    @cached_property
    def _last_changes(self) -> dict[int, tuple[int, str]]:
        whole_ids = self._whole_ids
        events = self.unit.events.about_shifts(whole_ids).filter(kind__in=CHANGES_A_SHIFT)
        rows = events.order_by("pk").values_list("pk", "kind", "shift_id", "other_shift_ids")
        return {
            whole_ids[shift_id]: (event_id, kind)
            for event_id, kind, first, others in rows
            for shift_id in [first, *(others or ())]
            if shift_id in whole_ids
        }

    def key(self, shift: Entry | Listing | Shift) -> Key:
        """Return a key that is equal for the same person and hours. Open shifts add their job."""
        person_id = shift.holder_id if isinstance(shift, Shift) else shift.person_id
        return person_id, shift.starts_at, shift.ends_at, "" if person_id else self.job(shift)

    def job(self, shift: Entry | Listing | Shift) -> str:
        return job_name(self.role(shift), shift.kind)

    def role(self, shift: Entry | Listing | Shift) -> str:
        return shift.role if isinstance(shift, Entry) else self.roles[shift.role_id]

    def shifts_matching(
        self, entry: Entry, among: ByStart, usable: Callable[[Shift], bool] = bool
    ) -> list[Shift]:
        """Return the shift that matches the entry, or the pieces that together match it."""
        pieces: list[Shift] = []
        reached = entry.starts_at
        while reached < entry.ends_at:
            fitting = [
                shift
                for shift in among.get((entry.person_id, reached), ())
                if shift.ends_at <= entry.ends_at
                and (entry.person_id or self.job(shift) == self.job(entry))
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
        """Return whether the listed person still has `pieces`, and no listed hours have moved."""
        whole = self.pieces_of[listing.pk]
        starts, ends = [piece.starts_at for piece in whole], [piece.ends_at for piece in whole]
        same_hours = [*starts, listing.ends_at] == [listing.starts_at, *ends]
        return same_hours and all(piece.holder_id == listing.person_id for piece in pieces)

    def swaps_on(self, shifts: Sequence[Shift]) -> list[str]:
        """Describe the postings, requests and trades on these shifts that await an answer."""
        requests = Claim.objects.pending().filter(
            Q(posting__shift__in=shifts) | Q(in_return__in=shifts)
        )
        trades = Trade.objects.proposed().filter(Q(mine__in=shifts) | Q(theirs__in=shifts))
        postings = self.unit.postings.filter(shift__in=shifts, status=Posting.Status.OPEN)
        return [
            *(
                f"{posting.giver}'s posted shift, {describe(self.unit, posting)}."
                for posting in postings.exclude(giver=None).order_by("pk")
            ),
            *(
                f"{request.taker}'s request for {describe(self.unit, request)}."
                for request in requests.order_by("pk")
            ),
            *(
                f"{trade.proposer}'s trade offer of {describe(self.unit, trade.mine)} to "
                f"{trade.asked}."
                for trade in trades.order_by("pk")
            ),
        ]
