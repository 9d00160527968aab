"""Entra departs from the SCIM standard in a few ways. These functions correct its requests."""

import re
from typing import Any

from shiftswap.api.scim.users import EnterpriseUser

MANAGER = f"{EnterpriseUser.__schema__}:manager"

_FILTER_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s"()\[\]]+')
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def standard_filter(text: str) -> str:
    """Rewrite a filter in standard form.

    Entra compares `manager` itself with an ID, and Microsoft's tutorial leaves IDs unquoted.
    """

    def standard_token(match: re.Match[str]) -> str:
        if _is_manager(token := match[0]):
            return f"{MANAGER}.value"
        return f'"{token}"' if _UUID.fullmatch(token) else token

    return _FILTER_TOKEN.sub(standard_token, text)


def standard_operation(operation: Any) -> Any:
    """Rewrite a PATCH operation in standard form. scim2-server refuses any that is malformed."""
    operation = with_lowercase_keys(operation)
    if not isinstance(operation, dict) or not isinstance(path := operation.get("path"), str):
        return operation
    if _is_manager(path):
        operation["path"] = MANAGER
    if str(operation.get("op")).lower() == "remove":
        operation["value"] = _entries_to_remove(path, operation.get("value"))
    return operation


def with_lowercase_keys(payload: Any) -> Any:
    """Lowercase the top-level keys, because SCIM attribute names are case-insensitive."""
    if not isinstance(payload, dict):
        return payload
    return {key.lower(): value for key, value in payload.items()}


def _is_manager(path: str) -> bool:
    return path.lower() in {"manager", MANAGER.lower()}


def _entries_to_remove(path: str, value: Any) -> list[Any] | None:
    """Return the emails to remove. No other list is stored, so no other path needs a value."""
    if value is None or path.lower().rpartition(":")[2] != "emails":
        return None
    entries = value if isinstance(value, list) else [value]
    return [entry if isinstance(entry, dict) else {"value": entry} for entry in entries]
