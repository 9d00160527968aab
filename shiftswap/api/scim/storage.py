"""scim2-server reads and writes users through this storage class."""

import json
from contextlib import AbstractContextManager
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import Q
from scim2_models import (
    InvalidValueException,
    Meta,
    NotFoundException,
    Resource,
    ResourceType,
    ScimFilter,
    SearchRequest,
    UniquenessException,
)
from scim2_models.path import CompareOperator, Comparison, FilterNode, LogicalExpr, LogicalOperator
from scim2_server.storage import ScimStorage, SearchPage

from claims.hospital.accounts import delete_account, recording, save_account
from claims.hospital.identity import ID_LENGTH
from claims.hospital.models import Account
from claims.hospital.tokens import Caller
from claims.staff.changes import matching
from claims.staff.refusals import Code, Refusal
from shiftswap.api.scim.users import EnterpriseUser, HospitalUser

LONGEST_USER = 10_000  # characters of JSON
INDEXED_COLUMNS = {"id": "id", "username": "user_name", "externalid": "external_id"}


class Accounts(ScimStorage):
    def __init__(self, caller: Caller) -> None:
        self.caller = caller

    def operation(self) -> AbstractContextManager[None]:
        """Take a lock, so that a PATCH cannot overwrite a change made after it read the user."""
        return matching()

    def get(self, resource_type: ResourceType, resource_id: str, **_: Any) -> Resource[Any]:
        return _as_user(_account(resource_id))

    def search(
        self, resource_types: list[ResourceType], search_request: SearchRequest[Any], **_: Any
    ) -> SearchPage:
        accounts = Account.objects.order_by("made_at", "pk")
        start = search_request.start_index_0 or 0
        page = slice(start, None if search_request.count is None else start + search_request.count)
        if search_request.filter is None:
            total = accounts.count()
            return SearchPage(total, [*map(_as_user, accounts[page])] if start < total else [])
        wanted = ScimFilter[HospitalUser](str(search_request.filter))
        users = map(_as_user, accounts.filter(_index_filter(wanted.ast)))
        found: list[Resource[Any]] = [user for user in users if wanted.match(user)]
        return SearchPage(len(found), found[page])

    def create(self, resource_type: ResourceType, resource: Resource[Any]) -> Resource[Any]:
        return _save_user(self.caller, Account(), resource)

    def update(
        self, resource_type: ResourceType, resource: Resource[Any], **_: Any
    ) -> Resource[Any]:
        return _save_user(self.caller, _account(resource.id or ""), resource)

    def delete(self, resource_type: ResourceType, resource_id: str, **_: Any) -> None:
        account = _account(resource_id)
        with recording(self.caller, account):
            delete_account(account)


def _account(resource_id: str) -> Account:
    try:
        return Account.objects.get(pk=resource_id)
    except (Account.DoesNotExist, ValidationError):
        raise NotFoundException(detail="There is no such user.") from None


def _index_filter(node: FilterNode) -> Q:
    """Rule out accounts that cannot match by using indexes, since directories ask for one user."""
    if isinstance(node, LogicalExpr) and node.op == LogicalOperator.and_:
        return Q(*map(_index_filter, node.terms))
    if not (isinstance(node, Comparison) and node.op == CompareOperator.eq):
        return Q()
    column, value = INDEXED_COLUMNS.get(str(node.attr_path).lower()), node.value
    if not (column and isinstance(value, str) and value.isprintable()):
        return Q()
    try:
        return Q((column, UUID(value) if column == "id" else value.lower()))
    except ValueError:
        return Q(pk__in=[])


def _as_user(account: Account) -> HospitalUser:
    user = HospitalUser.model_validate(account.details)
    user.id = str(account.pk)
    user.meta = Meta(
        resource_type="User", created=account.made_at, last_modified=account.changed_at
    )
    return user


def _save_user(caller: Caller, account: Account, user: Any) -> Resource[Any]:
    details = user.model_dump(scim_ctx=None, mode="json", exclude={"id", "meta"}, exclude_none=True)
    stored = json.dumps(details)
    if len(stored) > LONGEST_USER or "\\u0000" in stored:
        detail = f"A user may have {LONGEST_USER:,} characters at most, and no NUL."
        raise InvalidValueException(detail=detail)
    number = user[EnterpriseUser].employee_number if user[EnterpriseUser] else ""
    ids = [(raw_id or "").strip().lower() for raw_id in (user.user_name, user.external_id, number)]
    if not ids[0] or max(map(len, ids)) > ID_LENGTH:
        detail = f"userName is required, and no id may be over {ID_LENGTH} characters."
        raise InvalidValueException(detail=detail)
    account.user_name, account.external_id, account.employee_number = ids
    # A request that omits `active` leaves the account's status unchanged.
    account.is_active = account.is_active is not False if user.active is None else user.active
    account.details = details
    try:
        with recording(caller, account):
            save_account(account)
    except Refusal as refusal:
        if refusal.code != Code.IN_USE:
            raise
        raise UniquenessException(detail=str(refusal)) from None
    return _as_user(account)
