"""These functions take, release and read picks. Each pick comes with a draft shift."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from django.db.models import Count, F, Max, QuerySet

from claims.roster.models import DraftShift, Pick, SignUp, Spots
from claims.rules.kinds import WITH_PATIENTS
from claims.staff.formats.local_time import Hours, Span, joined
from claims.staff.models import Membership, Unit


def take_spot(
    signup: SignUp, member: Membership, day: date, part: int, hours: Span, *, room: int
) -> DraftShift | None:
    """Give the member a spot, or return None if `room` people have picked one already."""
    spots, _ = signup.spots.get_or_create(role=member.role, day=day, part=part)
    if not Spots.objects.filter(pk=spots.pk, picked__lt=room).update(picked=F("picked") + 1):
        return None
    person = member.person
    spots.picks.create(person=person, **hours._asdict())
    return signup.unit.draft_shifts.create(
        author=person, holder=person, role=member.role, **hours._asdict()
    )


def release(picks: QuerySet[Pick]) -> None:
    """Delete these picks and reopen their spots. A shift that a scheduler has moved stays."""
    for pick in picks.select_related("spots__signup").order_by("spots__day", "pk"):
        if Pick.objects.filter(pk=pick.pk).delete()[0]:
            Spots.objects.filter(pk=pick.spots_id).update(picked=F("picked") - 1)
            DraftShift.with_replaced.filter(
                unit=pick.spots.signup.unit_id,
                holder=pick.person_id,
                shift=None,
                **Span.of(pick)._asdict(),
            ).delete()


def unpublished_picks() -> QuerySet[Pick]:
    return Pick.objects.filter(spots__signup__published_at=None)


def release_for_time_off(days_off: Iterable[tuple[int, date]]) -> None:
    """Release the picks, on any unit, of these people on these days."""
    off = set(days_off)
    picks = unpublished_picks().filter(person__in={person_id for person_id, _ in off})
    rows = picks.values_list("pk", "person", "spots__day")
    release(Pick.objects.filter(pk__in=[pk for pk, *key in rows if tuple(key) in off]))


def picks_by_person(signup: SignUp) -> dict[int, list[Pick]]:
    found = defaultdict(list)
    for pick in signup.picks.order_by("starts_at", "pk"):
        found[pick.person_id].append(pick)
    return dict(found)


def not_kept(picks: Iterable[Pick], shifts: Iterable[Hours]) -> list[Pick]:
    """Return those of one person's picks that count as moved, if these are their shifts."""
    worked = joined(shift for shift in shifts if getattr(shift, "kind", "") in WITH_PATIENTS)
    return [pick for pick in picks if not any(hours.covers(pick) for hours in worked)]


def state_of_picks(units: Iterable[Unit], today: date) -> str:
    """Return a token that changes with any pick on these units. Their versions do not."""
    ids = [unit.pk for unit in units if unit.has_signups_on_or_after(today)]
    picks = unpublished_picks().filter(spots__signup__unit__in=ids)
    return (
        "{count}.{last}".format(**picks.aggregate(count=Count("pk"), last=Max("pk"))) if ids else ""
    )


def release_as_scheduled(unit: Unit, shifts: Iterable[tuple[int | None, Span]]) -> None:
    """Release the picks that these people have now been given as published shifts."""
    scheduled, picks = set(shifts), unpublished_picks().filter(spots__signup__unit=unit)
    rows = (
        picks.values_list("pk", "person", "starts_at", "ends_at") if unit.has_signups_until else ()
    )
    if same := [pk for pk, person_id, *hours in rows if (person_id, tuple(hours)) in scheduled]:
        release(Pick.objects.filter(pk__in=same))


def warning_about_signups(unit: Unit, first: date, last: date, today: date) -> str:
    """Say what adding shifts on these dates does to a period that is not published yet."""
    signups = (
        unit.signups.unpublished(today).touching(first, last) if unit.has_signups_until else ()
    )
    names = " and ".join(signup.short_name for signup in signups)
    return names and (
        f"Some of these dates are in the sign-up for {names}. Shifts on them take up its spots "
        "and replace no pick, so some days may be over."
    )
