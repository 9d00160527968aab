"""A nurse's recent offers, sick calls and extra shifts decide when they are asked to work."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import Max, Q, QuerySet

from claims.staff.events import Kind
from claims.staff.merged import kept_ids
from claims.staff.models import Unit
from claims.swaps.models import ON_CURRENT_TERMS, Claim, Offer

CAP_PERIOD = timedelta(hours=24)
# A nurse who called in sick is not asked to work for this long before and after that shift.
SICK_BEFORE, SICK_AFTER = timedelta(hours=24), timedelta(hours=12)
SICK_CALL_NOTICE = timedelta(days=30)  # Nobody calls in sick further ahead than this.
EXTRA_SHIFT_LOOKBACK = timedelta(days=366)


def recent_offers(person_ids: Iterable[int], now: datetime) -> dict[int, list[datetime]]:
    """Map person ids to the times of the offers that count toward their daily cap, latest first."""
    recent = defaultdict(list)
    offers = offers_toward_cap(now).filter(person__in=person_ids)
    for person_id, at in offers.order_by("-at").values_list("person", "at"):
        recent[person_id].append(at)
    return recent


def off_sick(unit: Unit, now: datetime) -> dict[int | None, datetime]:
    """Map each sick nurse's id to when they may be asked again.

    That starts as soon as they call off. A nurse who has been given the shift back is treated as
    never having been sick.
    """
    around_now = Q(starts_at__lt=now + SICK_BEFORE, ends_at__gt=now - SICK_AFTER)
    posted = unit.postings.filter(around_now, absent__isnull=False)
    # A sick call that needed no cover has no posting. Its event has no taker.
    not_covered = unit.events.not_undone().filter(
        around_now,
        kind=Kind.VACATED,
        at__gt=now - SICK_CALL_NOTICE,
        facts__contains={"is_sick_call": True, "cancelled": True},
    )
    calling_off = unit.call_offs.unanswered(now).filter(around_now)  # Nobody has closed these.
    calls = posted.values_list("absent", "shift__holder", "ends_at").union(
        not_covered.values_list("giver", "taker", "ends_at"),
        calling_off.values_list("person", "closed_by", "ends_at"),
        all=True,
    )
    return {
        absent: ends_at + SICK_AFTER
        for absent, holder, ends_at in calls.order_by("ends_at")
        if absent != holder
    }


def sent_or_queued_offers() -> QuerySet[Offer]:
    """Return the offers whose texts have left the outbox, or are waiting and will still go."""
    has_left = Q(message__status__in=["sending", "unknown", "sent", "delivered", "failed"])
    return Offer.objects.filter(has_left | Q(message__status="queued") & ON_CURRENT_TERMS)


def offers_toward_cap(now: datetime) -> QuerySet[Offer]:
    return sent_or_queued_offers().filter(is_uncapped=False, at__gt=now - CAP_PERIOD)


def last_extra_shifts(unit: Unit, now: datetime) -> dict[int, datetime]:
    """Map person ids to when they last won a shift on this unit, or were given a vacancy.

    A trade does not count as an extra shift.
    """
    won = Claim.objects.filter(
        posting__unit=unit,
        posting__ends_at__gt=now - EXTRA_SHIFT_LOOKBACK,
        status=Claim.Status.COMPLETED,
        in_return=None,
    )
    given = unit.events.not_undone().filter(
        kind=Kind.ASSIGNED, giver=None, at__gt=now - EXTRA_SHIFT_LOOKBACK
    )
    merged = kept_ids()
    times = [
        *won.values_list("taker").annotate(last=Max("made_at")),
        *given.values_list("taker").annotate(last=Max("at")),
    ]
    return {merged.get(pk) or pk: at for pk, at in sorted(times, key=lambda row: row[1]) if pk}
