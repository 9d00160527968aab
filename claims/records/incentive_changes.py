"""This module tells a charge nurse what a change did to the incentives on some shifts."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from claims.roster.models import Shift
from claims.staff.formats.money import show_amount, show_incentive
from claims.staff.models import Person
from claims.swaps.filling.incentives import incentives_on
from claims.swaps.models import Portion, Posting, total


class IncentiveWatch:
    """Build this before a change, and ask it afterward."""

    def __init__(self, shifts: Sequence[Shift]) -> None:
        self.shifts, self.region = shifts, shifts[0].unit.phone_region
        self.before = self._incentives()

    def what_changed(self) -> str:
        after = self._incentives() if self.before else {}
        has_fallen = _sum(after) < _sum(self.before)
        says = []
        for person in self.before | after:
            had, has = self.before.get(person), after.get(person)
            if has and not (had and had.amount == has.amount):
                was = f", not {show_amount(had.amount, self.region)}" if had and person else ""
                who = f"{person.name} gets" if person else "The open hours are offered with"
                says.append(f"{who} {self._show(has)}{was}.")
            elif had and not has and person:
                says.append(f"{person.name} no longer gets {self._show(had)}.")
            elif had and not has and has_fallen:
                says.append(f"{self._show(had)} is no longer offered.")
        return " ".join(says)

    def _show(self, portion: Portion) -> str:
        return show_incentive(portion.label, portion.amount, self.region)

    def _incentives(self) -> dict[Person | None, Portion]:
        """Return what each holder gets, and under None what is on offer."""
        standing = Shift.objects.standing().pieces_of(*self.shifts)
        pieces = list(standing.select_related("holder", "unit"))
        holders = {piece.holder_id: piece.holder for piece in pieces}
        found: dict[Person | None, list[Portion]] = defaultdict(list)
        for shares in incentives_on(pieces).values():
            for share in shares:
                found[holders.get(share.person_id)].append(share.portion)
        if None in holders:
            on_offer = Posting.objects.filter(shift__in=pieces, status=Posting.Status.OPEN)
            for posting in on_offer.filter(incentive_amount__gt=0):
                found[None].append(posting.incentive_for(posting, posting.starts_at))
        return {person: total(portions, portions[0]) for person, portions in found.items()}


def _sum(incentives: dict[Person | None, Portion]) -> Decimal:
    return sum((portion.amount for portion in incentives.values()), Decimal())
