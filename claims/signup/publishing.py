"""These actions publish a period's draft, or put it back to the picks."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from claims.planning.grid.publishing import delete_rows, draft_rows, publish_grid_draft
from claims.planning.plan import OFFER_OPEN, Plan
from claims.records.gaps import Gaps
from claims.roster.models import DraftShift, DraftShiftQuerySet, Pick, SignUp
from claims.signup.periods import changing_signup, require_closed
from claims.signup.spots import coverage_with
from claims.staff.changes import Actor, Change
from claims.staff.formats.local_time import Span


class Published(NamedTuple):
    plan: Plan
    posted: int  # open shifts


def publish_signup(
    *, by: Actor, signup: SignUp, answers: Mapping[str, str], seen: str = ""
) -> Published:
    """Publish the period, and count each pick that was moved. `OFFER_OPEN` posts every gap."""
    with changing_signup(signup, by=by) as (change, signup):
        require_closed(signup, change.now)
        plan = publish_grid_draft(
            by=by, unit=change.unit, answers=answers, seen=seen, signup=signup
        )
        moved = [pick.pk for picks in plan.moved_picks.values() for pick in picks]
        Pick.objects.filter(pk__in=moved).update(is_moved=True)
        SignUp.objects.filter(pk=signup.pk).update(published_at=change.now)
        if not answers.get(OFFER_OPEN):
            return Published(plan, 0)
        return Published(plan, len(plan.unoffered) + _post_gaps(change, signup))


def start_over(*, by: Actor, signup: SignUp, seen: str = "") -> None:
    """Discard every scheduler's changes on the period's dates, and put each pick back."""
    with changing_signup(signup, by=by) as (change, signup):
        delete_rows(draft_rows(change.unit, change.now, signup), seen)
        DraftShift.objects.bulk_create(
            DraftShift(
                unit=change.unit,
                author_id=pick.person_id,
                holder_id=pick.person_id,
                role_id=pick.spots.role_id,
                **Span.of(pick)._asdict(),
            )
            for pick in signup.picks.select_related("spots")
        )


def gaps_in(signup: SignUp, draft: DraftShiftQuerySet, now: datetime) -> Gaps:
    return Gaps(coverage_with(signup, draft, now))


def count_gaps(signup: SignUp, now: datetime) -> int:
    """Count the gaps that the draft leaves, apart from those that are already posted."""
    gaps = gaps_in(signup, signup.unit.draft_shifts.all(), now)
    return sum(bool(gaps.to_post(gap).total) for gap in gaps.coverage.gaps)


def _post_gaps(change: Change, signup: SignUp) -> int:
    """Post for qualifications first, since whoever brings one may also fill a gap in their role."""

    def post(*, for_roles: bool) -> int:
        gaps = gaps_in(signup, change.unit.draft_shifts.none(), change.now)
        chosen = (gap for gap in gaps.coverage.gaps if gap.is_role == for_roles)
        return sum(
            gaps.post(change.by, gap, signup.usual_shifts)
            for gap in chosen
            if gap.is_role or gaps.who_can_fill(gap)
        )

    posted = post(for_roles=False)
    while more := post(for_roles=True):  # Only so many shifts are posted for a gap at once.
        posted += more
    return posted
