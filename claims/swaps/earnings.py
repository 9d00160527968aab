"""The incentives that people have won."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from claims.roster.models import Shift
from claims.staff.changes import Change
from claims.staff.clockface import Hours
from claims.staff.models import Person
from claims.swaps.models import Claim, Incentive, Posting


def earn(
    change: Change, person: Person, shift: Shift, hours: Hours, terms: Claim | Posting
) -> None:
    """It takes the place of any that she had won with these hours, and then gave back."""
    if not terms.incentive_amount:
        return
    hers = {"person": person, "whole_id": shift.whole_id}
    incentives = change.unit.incentives
    incentives.filter(starts_at__lt=hours.ends_at, ends_at__gt=hours.starts_at, **hers).delete()
    incentives.create(
        starts_at=hours.starts_at,
        ends_at=hours.ends_at,
        label=terms.incentive_label,
        amount=terms.incentive_amount,
        **hers,
    )


def standing_incentives(since: datetime) -> QuerySet[Incentive]:
    still_hers = Shift.objects.standing().filter(
        Q(pk=OuterRef("whole_id")) | Q(piece_of=OuterRef("whole_id")),
        holder=OuterRef("person"),
        starts_at__lt=OuterRef("ends_at"),
        ends_at__gt=OuterRef("starts_at"),
    )
    return Incentive.objects.filter(Exists(still_hers), ends_at__gt=since).order_by("pk")


def incentives_on(shifts: Iterable[Shift]) -> list[Incentive]:
    """It costs no query on a unit that has turned nothing on."""
    held = [one for one in shifts if one.holder_id and one.unit.filling]
    if not held:
        return []
    theirs = standing_incentives(min(one.starts_at for one in held))
    return list(theirs.filter(whole_id__in={one.whole_id for one in held}))
