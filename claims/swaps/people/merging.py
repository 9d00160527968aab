"""This module merges two records of the same person.

No hours move, because they belonged to that person all along.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

from django.db.models import ForeignObjectRel, Q

from claims.roster.models import Answer, Leave, Shift
from claims.roster.picks import release
from claims.staff.changes import Actor, changing_units, matching
from claims.staff.employment import Employment
from claims.staff.events import Kind
from claims.staff.fingerprints import fingerprint
from claims.staff.models import Access, Event, Membership, Person, Unit
from claims.staff.people import deactivate_permanently, outranks_everywhere, require_not_locked_out
from claims.staff.qualifications import keep_later_expiry, merge_licenses
from claims.staff.refusals import AlreadyDone, Code, NotYours, Refusal
from claims.swaps.models import Claim, Posting, Trade
from claims.swaps.people.orientation import apply_orientation
from notifications.outbox import redirect

IDENTITY = ["hospital_id", "sign_on_issuer", "sign_on_subject"]
TEXT_CHOICES = ["wants_offers", "daily_offer_cap", "quiet_from", "quiet_until", "wake_for_urgent"]


@dataclass(frozen=True)
class Pair:
    """A pair is two records of a person, with whatever must be settled before they are merged."""

    first: Person
    second: Person

    @cached_property
    def memberships(self) -> list[Membership]:
        both = Membership.objects.filter(person__in=[self.first, self.second])
        return list(both.select_related("unit", "role").order_by("unit", "pk"))

    @property
    def units(self) -> list[Unit]:
        return list(dict.fromkeys(member.unit for member in self.memberships))

    @cached_property
    def overlaps(self) -> list[tuple[Shift, Shift]]:
        by_day: dict[object, tuple[list[Shift], list[Shift]]] = {}
        for side, person in enumerate([self.first, self.second]):
            for shift in person.shifts.standing().select_related("unit").order_by("starts_at"):
                for day in range(shift.starts_at.toordinal(), shift.ends_at.toordinal() + 1):
                    by_day.setdefault(day, ([], []))[side].append(shift)
        near = dict.fromkeys(pair for sides in by_day.values() for pair in product(*sides))
        return [(shift, other) for shift, other in near if shift.slot.clashes_with(other.slot)]

    @cached_property
    def swaps_between(self) -> list[Shift]:
        """Return the shifts that have a pending request or trade between the two records."""
        both = [self.first, self.second]
        requests = Claim.objects.pending().filter(taker__in=both, posting__giver__in=both)
        trades = Trade.objects.proposed().filter(proposer__in=both, asked__in=both)
        shifts = Q(pk__in=requests.values("posting__shift")) | Q(pk__in=trades.values("mine"))
        return list(Shift.objects.filter(shifts).select_related("unit").order_by("starts_at"))

    @property
    def units_with_two_ids(self) -> list[Unit]:
        """Return the units that have a different employee id for each record."""
        with_ids = [member.unit for member in self.memberships if member.employee_id]
        return [unit for unit in self.units if with_ids.count(unit) > 1]

    @property
    def plans_differ(self) -> bool:
        return len({member.on_8_80 for member in self.memberships if not member.left_at}) > 1

    @property
    def is_settled(self) -> bool:
        return not (self.overlaps or self.swaps_between or self.units_with_two_ids)

    @property
    def fingerprint(self) -> str:
        people = sorted(
            (person.pk, person.name, person.phone) for person in (self.first, self.second)
        )
        return fingerprint(
            people, [(member.pk, member.access, member.left_at) for member in self.memberships]
        )


def merge_people(*, by: Actor, kept: Person, absorbed: Person, seen: str = "") -> None:
    """Merge `absorbed` into `kept`. `seen` is the pair's fingerprint as the scheduler saw it."""
    if kept == absorbed:
        raise Refusal(Code.BAD_INPUT, "Choose two different records.")
    unit_ids = {unit.pk for unit in Pair(kept, absorbed).units}
    with matching(), changing_units(unit_ids, by=by, access=Access.SCHEDULER) as changes:
        change = changes[min(changes)]
        change.lock_people(kept.pk, absorbed.pk)
        kept, absorbed = (Person.objects.get(pk=person.pk) for person in (kept, absorbed))
        if absorbed.merged_into_id == kept.pk:
            raise AlreadyDone("Those records have been merged.")
        if change.is_by(absorbed.pk):
            raise Refusal(Code.OWN_CHANGE, "You are signed in with that record, so keep that one.")
        if any(
            person.has_hospital_wide_access and not outranks_everywhere(by, person)
            for person in (kept, absorbed)
        ):
            raise NotYours(
                "One of them has hospital-wide access, so only an administrator can merge them."
            )
        pair = Pair(kept, absorbed)
        _require_as_seen(pair, unit_ids, seen)
        _require_settled(pair)
        _require_one_identity(kept, absorbed)

        for unit in pair.units:
            changes[unit.pk].record(Kind.PEOPLE_MERGED, person=kept, facts={"name": absorbed.name})
        _merge_memberships(pair)
        merge_licenses(kept, absorbed)
        _move_references_to(kept, instead_of=absorbed)
        _retire(absorbed, into=kept)
        for member in kept.memberships.current().exclude(orienting_until=None):
            apply_orientation(changes[member.unit_id], member, was_until=None)


def _require_as_seen(pair: Pair, unit_ids: set[int], seen: str) -> None:
    is_gone = pair.first.merged_into_id or pair.second.merged_into_id
    has_joined_another = {unit.pk for unit in pair.units} != unit_ids
    if is_gone or has_joined_another or (seen and seen != pair.fingerprint):
        raise Refusal(
            Code.CHANGED,
            "One of those records just changed, so nothing was merged. Check them again.",
        )


def _require_settled(pair: Pair) -> None:
    if pair.overlaps:
        raise Refusal(Code.OVERLAP, "The two records have overlapping shifts. Fix those first.")
    if pair.swaps_between:
        raise Refusal(
            Code.TIED_UP, "A swap between the two records is pending. Withdraw or deny it first."
        )
    if units := pair.units_with_two_ids:
        raise Refusal(Code.IN_USE, f"{units[0]} has a different employee ID for each record.")


def _require_one_identity(kept: Person, absorbed: Person) -> None:
    for person in (kept, absorbed):
        require_not_locked_out(person)
    if all(person.hospital_id or person.sign_on_subject for person in (kept, absorbed)):
        raise Refusal(
            Code.IN_USE,
            "Both records have a hospital ID or account. An administrator must clear one of them "
            "first.",
        )


def _merge_memberships(pair: Pair) -> None:
    kept = {
        member.unit_id: member for member in pair.memberships if member.person_id == pair.first.pk
    }
    for second in [member for member in pair.memberships if member.person_id == pair.second.pk]:
        if first := kept.get(second.unit_id):
            answers = Answer.objects.filter(unit=first.unit, text=f"#{second.pk}")
            answers.update(text=f"#{first.pk}")
            _combine_memberships(second, into=first)
            second.delete()
            first.save()
        else:
            Membership.objects.filter(pk=second.pk).update(person=pair.first)


def _combine_memberships(second: Membership, *, into: Membership) -> None:
    """Give the membership that is kept whatever the second membership granted."""
    if into.left_at and not second.left_at:
        into.left_at, into.role, into.access = None, second.role, second.access
        into.on_8_80 = second.on_8_80
    elif not second.left_at:
        into.access = max(into.access, second.access)
    into.is_guest = into.is_guest and second.is_guest
    into.employee_id = into.employee_id or second.employee_id
    into.fte = second.fte if into.fte is None else into.fte
    into.usual_shift = into.usual_shift or second.usual_shift
    into.signup_group = second.signup_group if into.signup_group is None else into.signup_group
    into.takes_shifts = into.takes_shifts and second.takes_shifts
    if not into.orienting_until:
        into.orienting_until, into.preceptor_id = second.orienting_until, second.preceptor_id
    into.invited_at = into.invited_at or second.invited_at
    for name, last_day in second.qualifications.items():
        keep_later_expiry(into.qualifications, name, last_day)


def _move_references_to(kept: Person, *, instead_of: Person) -> None:
    """Point every row that refers to the absorbed record at the kept record, except for events."""
    for leave in kept.leave.all():
        Leave.objects.filter(person=instead_of, unit=leave.unit_id, day=leave.day).delete()
    for wished in kept.wishes.all():
        instead_of.wishes.filter(day=wished.day, weekday=wished.weekday).delete()
    for unit_id, day in kept.picks.values_list("spots__signup__unit", "spots__day"):
        release(instead_of.picks.filter(spots__signup__unit=unit_id, spots__day=day))
    for relation in Person._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.related_model is not Event:
            rows, name = relation.field.model._base_manager, relation.field.name
            rows.filter(**{name: instead_of}).update(**{name: kept})
    kept.memberships.filter(preceptor=kept).update(preceptor=None)
    Claim.objects.filter(taker=kept, posting__giver=kept).update(moved_on=True)  # nothing to undo
    for posting in Posting.objects.filter(offered_to__contains=[instead_of.pk]):
        named = (kept.pk if pk == instead_of.pk else pk for pk in posting.offered_to or ())
        Posting.objects.filter(pk=posting.pk).update(offered_to=sorted(set(named)))


def _retire(absorbed: Person, *, into: Person) -> None:
    phone, absorbed.phone, absorbed.merged_into = absorbed.phone, None, into
    absorbed.dropped_phone = phone if phone and into.phone else ""
    for name in IDENTITY:
        setattr(into, name, getattr(into, name) or getattr(absorbed, name))
        setattr(absorbed, name, "")
    absorbed.save(update_fields=["phone", "merged_into", "dropped_phone", *IDENTITY])
    into.views_all = into.views_all or absorbed.views_all
    into.house_access = max(into.house_access, absorbed.house_access)
    deactivate_permanently(absorbed)
    if phone and into.phone:
        redirect(phone, into.phone)
    elif phone:
        into.phone = phone
        for choice in TEXT_CHOICES:
            setattr(into, choice, getattr(absorbed, choice))
    into.hired_on = min(filter(None, [into.hired_on, absorbed.hired_on]), default=None)
    if into.employment == Employment.STAFF:
        into.employment = absorbed.employment
    into.last_login = into.last_login or absorbed.last_login
    into.is_active = into.memberships.current().exists()
    into.save()
