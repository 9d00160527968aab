"""What needs the charge nurse: holes first, then people who may not have been told."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from claims.actions.following_up import TROUBLED
from claims.models import Posting
from notifications.flow import STUCK_AFTER
from notifications.models import Importance, Message
from shiftswap.roster.models import Shift
from shiftswap.staff.models import Unit

VACANCIES_AHEAD = timedelta(days=7)
UNTAKEN_AHEAD = timedelta(hours=24)
# A failed text stays up this long after it stopped being useful, unless someone deals with it.
FLAG_LINGERS = timedelta(hours=24)


@dataclass(frozen=True)
class Needs:
    uncovered: list[Shift]
    texts: list[Message]

    def __len__(self) -> int:
        return len(self.uncovered) + len(self.texts)


def needs_of(units: Sequence[Unit], now: datetime) -> Needs:
    # Every essential text is flagged, but a dead number's offers are one problem, not ten.
    texts: list[Message] = []
    for text in _undelivered(units, now):
        if text.essential or all(text.phone != earlier.phone for earlier in texts):
            texts.append(text)
    return Needs(list(_uncovered(units, now)), texts)


def _uncovered(units: Sequence[Unit], now: datetime) -> QuerySet[Shift]:
    """Vacancies, and shifts that their holders wanted rid of and nobody has taken."""
    its_postings = Posting.objects.filter(shift=OuterRef("pk"))
    untaken = its_postings.filter(
        giver=OuterRef("holder"),
        status__in=[Posting.Status.OPEN, Posting.Status.EXPIRED],
        starts_at__lt=now + UNTAKEN_AHEAD,
    )
    return (
        Shift.objects.during(now, now + VACANCIES_AHEAD)
        .filter(Q(holder=None) | Exists(untaken), unit__in=units)
        .annotate(is_posted=Exists(its_postings.claimable(now)))
        .select_related("holder", "role")
        .order_by("starts_at", "pk")
    )


def _undelivered(units: Sequence[Unit], now: datetime) -> QuerySet[Message]:
    stuck = Q(
        status=Message.Status.QUEUED,
        importance=Importance.ESSENTIAL,
        created_at__lt=now - STUCK_AFTER,
    )
    return Message.objects.filter(
        Q(status__in=TROUBLED) | stuck,
        scope__in=[unit.scope for unit in units],
        superseded=False,
        handled=False,
        expires_at__gt=now - FLAG_LINGERS,
    ).order_by("importance", "-pk")  # "essential" sorts first
