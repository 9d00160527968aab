"""This module records and looks up the incentives that people have won."""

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


def record_incentive(
    change: Change, person: Person, shift: Shift, hours: Hours, terms: Claim | Posting
) -> None:
    """Record a person's incentive, replacing any that they won for these hours and gave back."""
    if not terms.incentive_amount:
        return
    winner_and_shift = {"person": person, "whole_id": shift.whole_id}
    incentives = change.unit.incentives
    incentives.filter(
        starts_at__lt=hours.ends_at, ends_at__gt=hours.starts_at, **winner_and_shift
    ).delete()
    incentives.create(
        starts_at=hours.starts_at,
        ends_at=hours.ends_at,
        label=terms.incentive_label,
        amount=terms.incentive_amount,
        **winner_and_shift,
    )


def standing_incentives(since: datetime) -> QuerySet[Incentive]:
    """Return the incentives whose winners still work some of the hours.

    Each is annotated with `goes_with`, the id of its whole shift. If the winner was floated and has
    none of that shift left, `goes_with` is the id of the shift that they were floated to.
    """
    same_hours = Q(starts_at__lt=OuterRef("ends_at"), ends_at__gt=OuterRef("starts_at"))
    at_work = Shift.objects.standing().filter(same_hours, holder=OuterRef("person"))
    on_original_shift = at_work.filter(
        Q(pk=OuterRef("whole_id")) | Q(piece_of=OuterRef("whole_id"))
    )
    floats = Away.objects.filter(
        same_hours,
        Q(shift=OuterRef("whole_id")) | Q(shift__piece_of=OuterRef("whole_id")),
        Q(back_at=None) | Q(back_at__gt=F("starts_at")),
        person=OuterRef("person"),
        to_shift__isnull=False,
    )
    float_whole_id = Coalesce("to_shift__piece_of", "to_shift", output_field=BigIntegerField())
    floated_to = floats.order_by("-pk").values_list(float_whole_id)
    goes_with = Case(
        When(Exists(on_original_shift), then="whole_id"),
        When(Exists(at_work), then=Subquery(floated_to[:1])),
        output_field=BigIntegerField(),
    )
    recent = Incentive.objects.filter(ends_at__gt=since).annotate(goes_with=goes_with)
    return recent.filter(goes_with__isnull=False).order_by("pk")


def incentives_on(shifts: Iterable[Shift]) -> dict[int, list[Incentive]]:
    """Return the incentives by whole shift id, with no query if none could have been won."""
    candidates = [
        shift
        for shift in shifts
        if shift.holder_id
        and (shift.unit.filling or not shift.listing_id or shift.holder_id != shift.listed_for_id)
    ]
    found: dict[int, list[Incentive]] = defaultdict(list)
    if candidates:
        incentives = standing_incentives(min(shift.starts_at for shift in candidates)).filter(
            Q(goes_with__in={shift.whole_id for shift in candidates}),
            person__in={shift.holder_id for shift in candidates},
        )
        for incentive in incentives:
            found[vars(incentive)["goes_with"]].append(incentive)
    return found
