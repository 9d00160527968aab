"""This module finds who is on with a nurse during each piece of a workday."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from claims.records.crews import Duty
from claims.roster.models import Shift
from claims.staff.formats.local_time import Span, joined


class Coworker(NamedTuple):
    name: str
    role: str
    shift_id: int
    in_charge: bool
    kind: str
    only_during: list[Span]  # empty if they are there for all of the nurse's hours


def coworkers_on(shift: Shift, duties: Iterable[Duty]) -> list[Coworker]:
    """Return the people who share hours with a shift, by role. `duties` are its unit's."""
    shared: dict[tuple[int, int, str], list[Duty]] = defaultdict(list)
    for duty in duties:
        if duty.holder_id and duty.holder_id != shift.holder_id and Span.of(duty).within(shift):
            shared[duty.role_id, duty.holder_id, duty.kind].append(duty)
    in_order = sorted(shared.values(), key=lambda pieces: (pieces[0].role_id, pieces[0].holder))
    return [coworker for pieces in in_order if (coworker := _coworker(shift, pieces))]


def _coworker(shift: Shift, pieces: list[Duty]) -> Coworker | None:
    """Return the holder of these pieces, unless they only hand over to or from the shift."""
    own, handover = Span.of(shift), shift.unit.handover
    together = [
        hours
        for stretch in joined(pieces)
        if (hours := stretch.within(own)) and (hours.length > handover or hours in (own, stretch))
    ]
    if not together:
        return None
    return Coworker(
        name=pieces[0].holder or "",
        role=pieces[0].role,
        shift_id=pieces[0].pk,
        in_charge=any(piece.in_charge for piece in pieces),
        kind=pieces[0].kind,
        only_during=[] if together == [own] else together,
    )
