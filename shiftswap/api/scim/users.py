"""Only these SCIM user attributes are stored. Others, such as a password or phone, are dropped."""

from typing import Annotated, Any

from pydantic import field_validator
from scim2_models import (
    URN,
    ComplexAttribute,
    Extension,
    Name,
    Required,
    Resource,
    Uniqueness,
)
from scim2_models.resources.resource import AnyExtension


class Email(ComplexAttribute):
    """Any text is accepted, since a hospital's addresses may end in .local."""

    value: str | None = None
    type: str | None = None
    primary: bool | None = None


class Manager(ComplexAttribute):
    """The manager is stored only because Entra asks whether it is up to date."""

    value: str | None = None


class EnterpriseUser(Extension):
    __schema__ = URN("urn:ietf:params:scim:schemas:extension:enterprise:2.0:User")

    employee_number: str | None = None
    manager: Manager | None = None

    @field_validator("manager", mode="before")
    @classmethod
    def read_manager(cls, manager: Any) -> Any:
        """Entra sends a bare ID, or a list of one item, where the standard has an object."""
        if isinstance(manager, list):
            manager = manager[0] if manager else None
        if isinstance(manager, str):
            return {"value": manager} if manager else None
        return manager


class User(Resource[AnyExtension]):
    __schema__ = URN("urn:ietf:params:scim:schemas:core:2.0:User")

    user_name: Annotated[str | None, Uniqueness.server, Required.true] = None
    name: Name | None = None
    display_name: str | None = None
    active: bool | None = None
    emails: list[Email] | None = None


HospitalUser = User[EnterpriseUser]
