from typing import Any

from django.db.models import Exists, Q
from sesame.backends import ModelBackend

from claims.staff.access.sign_in_rule import SIGN_ON_IS_REQUIRED
from claims.staff.models import Membership, Unit

# Every request needs these two facts, so they are loaded with the memberships. Most installations
# use neither feature.
HOSPITAL_ANNOTATIONS = {
    "sign_on_is_required": SIGN_ON_IS_REQUIRED,
    "some_unit_widens": Exists(Unit.objects.filter(Q(invites_pool=True) | ~Q(sisters=[]))),
}


MEMBERSHIPS = (
    Membership.objects.select_related("person", "unit", "role")
    .annotate(**HOSPITAL_ANNOTATIONS)
    .order_by("unit_id")
)


class Backend(ModelBackend):  # type: ignore[misc]
    def get_user(self, user_id: int) -> Any:
        """Load the person with their units and roles, which every request needs, in one query."""
        memberships = list(MEMBERSHIPS.filter(person=user_id))
        current = [member for member in memberships if not member.left_at]
        if not current or not current[0].person.is_active:
            return super().get_user(user_id)
        person = current[0].person
        person.loaded_memberships = current
        person.other_units_worked = [member.unit for member in memberships if member.left_at]
        vars(person).update({name: getattr(current[0], name) for name in HOSPITAL_ANNOTATIONS})
        return person
