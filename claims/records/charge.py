"""Each crew has one charge nurse. This module works out who it is, and when to ask."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import combinations
from statistics import mode

from claims.records.crews import Duty


def with_charge(crew: list[Duty], handover: timedelta) -> list[Duty]:
    """Mark whoever was made charge. If nobody was, mark the only person who could be."""
    if any(duty.made_charge_id for duty in crew):
        chosen = [duty for duty in crew if _was_made_charge(duty)]
    elif _is_a_choice(chosen := [duty for duty in crew if duty.can_be_charge], handover):
        chosen = []
    ids = {duty.pk for duty in chosen}
    return [duty._replace(in_charge=True) if duty.pk in ids else duty for duty in crew]


def charge_choices(crew: Sequence[Duty], now: datetime, handover: timedelta) -> list[Duty] | None:
    """Return a shift for each person who could be made charge, or None if there is no question.

    `crew` must have been through `with_charge`.
    """
    ahead = [duty for duty in crew if duty.ends_at - now > handover]
    eligible = [duty for duty in ahead if duty.can_be_charge]
    if not any(duty.made_charge_id for duty in crew):
        must_ask = bool(eligible) and not any(duty.in_charge for duty in crew)
    elif any(duty.made_charge_id and not _was_made_charge(duty) for duty in ahead):
        must_ask = True  # The charge nurse's shift has changed hands.
    else:
        is_still_on = mode(duty.ends_at for duty in crew) - now > handover
        must_ask = is_still_on and not any(map(_was_made_charge, ahead))
    return list({duty.holder_id: duty for duty in eligible}.values()) if must_ask else None


def _was_made_charge(duty: Duty) -> bool:
    return duty.holder_id is not None and duty.holder_id == duty.made_charge_id


def _is_a_choice(eligible: Sequence[Duty], handover: timedelta) -> bool:
    return any(
        duty.hours.overlaps_beyond(handover, other) for duty, other in combinations(eligible, 2)
    )
