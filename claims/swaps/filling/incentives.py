"""This module records the incentives that people win, and works out the shares that stand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db.models import QuerySet

from claims.roster.models import Shift
from claims.rules.filling import Filling
from claims.staff.changes import Change
from claims.staff.formats.local_time import Span
from claims.staff.models import Person, Unit
from claims.swaps.models import LIVE, Away, Incentive, Portion, Posting, total


@dataclass(frozen=True)
class Share:
    """A share is what an incentive pays for one piece of a shift that its winner has."""

    won: Incentive
    goes_with: int  # the id of the whole shift, which is another unit's if the winner was floated
    starts_at: datetime
    ends_at: datetime
    amount: Decimal

    @property
    def person_id(self) -> int:
        return self.won.person_id

    @property
    def label(self) -> str:
        return self.won.label

    @property
    def portion(self) -> Portion:
        return Portion(*Span.of(self), self.label, self.amount)

    def given_up_with(self, hours: Span) -> Portion | None:
        """Return how much of this share its winner would lose with these hours."""
        shared = hours.within(self)
        return self.won.portion.within(shared) if shared else None


class ShiftIncentives:
    """This says what comes with any hours of a shift, when a manager gives them to someone else.

    It must be built before the hours move. `corrects` means that past hours move too.
    """

    def __init__(self, shift: Shift, now: datetime, *, corrects: bool = False) -> None:
        self.now, self.corrects = now, corrects
        self.shares = [share for share in shares_on(shift) if share.won.unit_id == shift.unit_id]
        self.postings: list[Posting] = []
        if not shift.holder_id:
            statuses = [*LIVE, *[Posting.Status.EXPIRED] * corrects]
            postings = Posting.objects.filter(shift__in=Shift.objects.pieces_of(shift))
            offering = postings.filter(status__in=statuses, incentive_amount__gt=0)
            self.postings = list(offering.order_by("pk"))

    def portions_for(self, hours: Span) -> list[Portion]:
        found = [share.given_up_with(hours) for share in self.shares]
        for index, posting in enumerate(self.postings):
            for free in hours.without(*self.postings[index + 1 :]):
                if part := free.within(posting):
                    found.append(self._from_posting(posting, part))
        return [portion for portion in found if portion and portion.amount]

    def _from_posting(self, posting: Posting, hours: Span) -> Portion:
        """In a correction, past hours keep their own share instead of passing it to later ones."""
        return posting.incentive_for(hours, posting.starts_at if self.corrects else self.now)


def portions_to_offer_again(change: Change, shift: Shift, hours: Span) -> list[Portion]:
    """Return what the holder gives up with these hours, if the unit still offers incentives."""
    if not Filling.of(change.unit.filling).incentives:
        return []
    return ShiftIncentives(shift, change.now).portions_for(hours)


def record_incentives(
    change: Change, person: Person, shift: Shift, portions: Iterable[Portion]
) -> None:
    if not (won := [portion for portion in portions if portion.amount]):
        return
    is_official = Shift.objects.cut_from({shift.whole_id}).filter(official_holder=person).exists()
    winner = {"unit": change.unit, "person": person, "whole_id": shift.whole_id}
    Incentive.objects.bulk_create(
        Incentive(**winner, **portion._asdict(), is_to_enter=is_official) for portion in won
    )


def standing_incentives(since: datetime, unit: Unit | None = None) -> list[Share]:
    """Return the shares that winners still have, of one unit's incentives or of all."""
    return _shares(unit.incentives.all() if unit else Incentive.objects.all(), since)


def incentives_on(shifts: Iterable[Shift]) -> dict[int, list[Share]]:
    """Return the holders' shares by whole shift id, with no query if none could have been won."""
    candidates = [
        shift
        for shift in shifts
        if shift.holder_id
        and (shift.unit.filling or not shift.listing_id or shift.holder_id != shift.listed_for_id)
    ]
    found: dict[int, list[Share]] = defaultdict(list)
    if candidates:
        won = Incentive.objects.filter(person__in={shift.holder_id for shift in candidates})
        whole_ids = {shift.whole_id for shift in candidates}
        for share in _shares(won, min(shift.starts_at for shift in candidates)):
            if share.goes_with in whole_ids:
                found[share.goes_with].append(share)
    return found


def shares_on(shift: Shift) -> list[Share]:
    """Return the holder's shares for this piece of a shift."""
    hours = Span.of(shift)
    shares = [] if shift.cancelled_at else incentives_on([shift])[shift.whole_id]
    return [share for share in shares if hours.covers(share)]


def incentive_of_holder(shift: Shift) -> Portion:
    return total((share.portion for share in shares_on(shift)), shift)


def _shares(incentives: QuerySet[Incentive], since: datetime) -> list[Share]:
    """Work out the shares. If someone won the same hours twice, the later win counts."""
    in_force = list(incentives.filter(ends_at__gt=since).order_by("pk"))
    if not in_force:
        return []
    by_winner: dict[tuple[int, int], list[Incentive]] = defaultdict(list)
    for won in in_force:
        by_winner[won.person_id, won.whole_id].append(won)
    work = _Work(in_force)
    return [
        share
        for wins in by_winner.values()
        for index, won in enumerate(wins)
        for share in _shares_of(won, work.pieces_for(won), won_again=wins[index + 1 :])
    ]


def _shares_of(
    won: Incentive, pieces: Iterable[Shift], *, won_again: Sequence[Incentive]
) -> Iterator[Share]:
    for piece in pieces:
        for hours in Span.of(won).without(*won_again):
            if portion := won.portion.within(held) if (held := hours.within(piece)) else None:
                yield Share(won, piece.whole_id, *Span.of(portion), portion.amount)


class _Work:
    """This has the pieces that some incentives' winners work, read in two queries."""

    def __init__(self, incentives: Sequence[Incentive]) -> None:
        people = {won.person_id for won in incentives}
        since = min(won.starts_at for won in incentives)
        floats = Away.objects.filter(person__in=people, ends_at__gt=since, to_shift__isnull=False)
        self.floats: dict[int, list[tuple[int, int, Span]]] = defaultdict(list)
        whole_ids = {won.whole_id for won in incentives}
        for away in floats.select_related("shift", "to_shift").order_by("pk"):
            if away.to_shift:
                to_id = away.to_shift.whole_id
                self.floats[away.person_id].append((away.shift.whole_id, to_id, away.hours_off))
                whole_ids.add(to_id)
        self.pieces: dict[tuple[int | None, int], list[Shift]] = defaultdict(list)
        for piece in Shift.objects.standing().cut_from(whole_ids).order_by("starts_at"):
            self.pieces[piece.holder_id, piece.whole_id].append(piece)

    def pieces_for(self, won: Incentive) -> list[Shift]:
        """Return the winner's pieces of the shift, and then of any that they were floated to."""
        whole_ids = [won.whole_id]
        for from_id, to_id, hours in self.floats[won.person_id]:
            if from_id in whole_ids and to_id not in whole_ids and hours.within(won):
                whole_ids.append(to_id)
        return [piece for pk in whole_ids for piece in self.pieces[won.person_id, pk]]
