"""A hospital's directory, which sends SCIM requests."""

from claims.staff.models import Person

USERS = "/scim/v2/Users"
CORE = "urn:ietf:params:scim:schemas:core:2.0:User"
ENTERPRISE = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User"
PATCH_OP = "urn:ietf:params:scim:api:messages:2.0:PatchOp"


class Directory:
    def __init__(self, floor):
        self.program = floor.program("Directory", can_write=True)

    def send(self, path, body=None, method="POST"):
        return self.program.send(path, body, method, "application/scim+json")

    def add(self, user_name, **more):
        user = {"schemas": [CORE, ENTERPRISE], "userName": user_name, "active": True} | more
        response = self.send(USERS, user)
        assert response.status_code == 201, response.text
        return f"{USERS}/{response.json()['id']}"

    def patch(self, user, *operations):
        response = self.send(user, {"schemas": [PATCH_OP], "Operations": operations}, "PATCH")
        assert response.status_code in {200, 204}, response.text

    def set_active(self, user, is_active):
        self.patch(user, {"op": "replace", "path": "active", "value": is_active})


def is_active(person):
    return Person.objects.get(pk=person.pk).is_active
