"""The incentives that people have won."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from django.db.models import BigIntegerField, Case, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce

from claims.roster.models import Shift
from claims.staff.changes import Change
from claims.staff.formats.local_time import Hours
from claims.staff.models import Person
from claims.swaps.models import Away, Claim, Incentive, Posting


def earn(
    change: Change, person: Person, shift: Shift, hours: Hours, terms: Claim | Posting
) -> None:
    """Records her incentive, in place of any that she won for these hours and gave back."""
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
    """The incentives whose winners still work some of their hours.

    Each is marked with `goes_with`: the id of its whole shift, or of the one that she was
    floated to if she has nothing left of her own.
    """
    its_hours = Q(starts_at__lt=OuterRef("ends_at"), ends_at__gt=OuterRef("starts_at"))
    at_work = Shift.objects.standing().filter(its_hours, holder=OuterRef("person"))
    still_hers = at_work.filter(Q(pk=OuterRef("whole_id")) | Q(piece_of=OuterRef("whole_id")))
    floats = Away.objects.filter(
        its_hours,
        Q(shift=OuterRef("whole_id")) | Q(shift__piece_of=OuterRef("whole_id")),
        Q(back_at=None) | Q(back_at__gt=F("starts_at")),
        person=OuterRef("person"),
        to_shift__isnull=False,
    )
    whole_there = Coalesce("to_shift__piece_of", "to_shift", output_field=BigIntegerField())
    there = floats.order_by("-pk").values_list(whole_there)
    goes_with = Case(
        When(Exists(still_hers), then="whole_id"),
        When(Exists(at_work), then=Subquery(there[:1])),
        output_field=BigIntegerField(),
    )
    recent = Incentive.objects.filter(ends_at__gt=since).annotate(goes_with=goes_with)
    return recent.filter(goes_with__isnull=False).order_by("pk")


def incentives_on(shifts: Iterable[Shift]) -> dict[int, list[Incentive]]:
    """The incentives by whole shift id. It costs no query where none could have been won."""
    held = [
        one
        for one in shifts
        if one.holder_id
        and (one.unit.filling or not one.listing_id or one.holder_id != one.listed_for_id)
    ]
    found: dict[int, list[Incentive]] = defaultdict(list)
    if held:
        theirs = standing_incentives(min(one.starts_at for one in held)).filter(
            Q(goes_with__in={one.whole_id for one in held}),
            person__in={one.holder_id for one in held},
        )
        for one in theirs:
            found[vars(one)["goes_with"]].append(one)
    return found
