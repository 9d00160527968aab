from typing import Any

from sesame.backends import ModelBackend

from claims.staff.models import Membership


class Backend(ModelBackend):  # type: ignore[misc]
    def get_user(self, user_id: int) -> Any:
        """With her units and roles, which every request needs, in one query."""
        hers = Membership.objects.current().filter(person=user_id, person__is_active=True)
        memberships = list(hers.select_related("person", "unit", "role").order_by("unit_id"))
        if not memberships:
            return super().get_user(user_id)
        person = memberships[0].person
        person.loaded_memberships = memberships
        return person
