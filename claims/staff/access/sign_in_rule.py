"""A hospital can require people with raised access to use its single sign-on."""

from django.db.models import Exists, Q

from claims.staff.models import Access, Membership, MembershipQuerySet, Person, SignOnRequired
from claims.staff.refusals import Code, Refusal

SIGN_ON_IS_REQUIRED = Exists(SignOnRequired.objects.all())


def with_raised_access() -> MembershipQuerySet:
    hospital_wide = Q(person__house_access__gt=0) | Q(person__views_all=True)
    return Membership.objects.current().filter(Q(access__gt=Access.NURSE) | hospital_wide)


def must_use_sign_on(person: Person) -> bool:
    return with_raised_access().filter(SIGN_ON_IS_REQUIRED, person=person).exists()


def refuse_if_sign_on_required(person: Person) -> None:
    if must_use_sign_on(person):
        raise Refusal(Code.RULE, f"{person.name} must sign in with a hospital account.")
