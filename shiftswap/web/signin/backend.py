from typing import Any

from django.db.models import Exists, Q
from sesame.backends import ModelBackend

from claims.staff.models import Membership, MembershipQuerySet, Unit
from claims.staff.sign_in_rule import IS_REQUIRED
from notifications.built_once import built_once

# Every request needs these too, and most installations have neither.
ABOUT_THE_HOSPITAL = {
    "sign_on_is_required": IS_REQUIRED,
    "some_unit_widens": Exists(Unit.objects.filter(Q(invites_pool=True) | ~Q(sisters=[]))),
}


@built_once
def _memberships_of(person_id: int) -> MembershipQuerySet:
    hers = Membership.objects.current().filter(person=person_id, person__is_active=True)
    in_full = hers.select_related("person", "unit", "role").annotate(**ABOUT_THE_HOSPITAL)
    return in_full.order_by("unit_id")


class Backend(ModelBackend):  # type: ignore[misc]
    def get_user(self, user_id: int) -> Any:
        """With her units and roles, which every request needs, in one query."""
        memberships = _memberships_of(user_id)
        if not memberships:
            return super().get_user(user_id)
        person = memberships[0].person
        person.loaded_memberships = memberships
        vars(person).update({name: getattr(memberships[0], name) for name in ABOUT_THE_HOSPITAL})
        return person
