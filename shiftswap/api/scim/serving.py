"""This module limits the size of SCIM requests and passes them to scim2-server."""

import json
from typing import Any

from django.conf import settings
from django.http import HttpResponse, JsonResponse
from scim2_models import (
    InvalidFilterException,
    PatchOp,
    PayloadTooLargeException,
    ResourceType,
    SCIMException,
    ScimPolicy,
    ScimProvider,
    SearchRequest,
    ServiceProviderConfig,
)
from scim2_server.handler import ScimHandler
from scim2_server.requests import ScimRequest
from scim2_server.service import ScimService

from shiftswap.api.bearer import WithToken, caller_of
from shiftswap.api.scim.entra import standard_filter, standard_operation, with_lowercase_keys
from shiftswap.api.scim.storage import Accounts
from shiftswap.api.scim.users import EnterpriseUser, HospitalUser, User
from shiftswap.web.errors import SCIM_JSON

ROOT = "/scim/v2"
MOST_OPERATIONS = 100  # in one PATCH
LONGEST_FILTER = 1_000  # characters
LARGEST_BODY = 50_000  # bytes
LARGEST_PATCH = 20_000  # bytes, since its paths and values cost far more to parse
CAPABILITIES = {
    "patch": {"supported": True},
    "filter": {"supported": True, "maxResults": 200},
    "bulk": {"supported": False, "maxOperations": 0, "maxPayloadSize": 0},
    **{name: {"supported": False} for name in ["changePassword", "sort", "etag"]},
    "authenticationSchemes": [
        {"type": "oauthbearertoken", "name": "Token", "description": "A ShiftSwap token"}
    ],
}


class Service(ScimService):
    """This service refuses an oversized request before validating it or taking any lock."""

    def read_patch(
        self, resource_type: ResourceType, body: bytes, content_type: str | None
    ) -> "PatchOp[Any]":
        patch = with_lowercase_keys(self.decode_body(body, content_type))
        if isinstance(patch, dict) and isinstance(operations := patch.get("operations"), list):
            patch["operations"] = [standard_operation(operation) for operation in operations]
            if sum(map(_operation_count, patch["operations"])) > MOST_OPERATIONS:
                detail = f"A PATCH may have {MOST_OPERATIONS} operations at most."
                raise PayloadTooLargeException(detail=detail)
        _require_size_at_most(LARGEST_PATCH, body)
        return super().read_patch(resource_type, json.dumps(patch).encode(), content_type)

    def read_search(
        self, resource_types: list[ResourceType], payload: Any
    ) -> tuple[SearchRequest[Any], Any]:
        search = with_lowercase_keys(payload)
        if isinstance(search, dict) and isinstance(text := search.get("filter"), str):
            if len(text) > LONGEST_FILTER:
                detail = f"A filter may have {LONGEST_FILTER:,} characters at most."
                raise InvalidFilterException(detail=detail)
            search["filter"] = standard_filter(text)
        return super().read_search(resource_types, search)


def _operation_count(operation: Any) -> int:
    """Each value in a removal counts as an operation, since it becomes a term of a filter."""
    if isinstance(operation, dict) and str(operation.get("op")).lower() == "remove":
        values = operation.get("value")
        return len(values) if values and isinstance(values, list) else 1
    return 1


def _require_size_at_most(limit: int, body: bytes) -> None:
    if len(body) > limit:
        raise PayloadTooLargeException(detail=f"This request may have {limit:,} bytes at most.")


_service = Service(
    ScimProvider(
        [User, EnterpriseUser],
        [ResourceType.from_resource(HospitalUser)],
        ServiceProviderConfig.model_validate(CAPABILITIES),
        # Entra sends attributes that we do not keep, and patches values that are not there yet.
        ScimPolicy(
            unknown=ScimPolicy.Unknown.ignore,
            remove_value_as_filter=ScimPolicy.RemoveValue.apply,
            unmatched_path_filter=ScimPolicy.UnmatchedPathFilter.create,
        ),
    )
)


def serve(request: WithToken) -> HttpResponse:
    scim_request = ScimRequest(
        method=request.method or "",
        base_url=settings.PUBLIC_URL + ROOT,
        path=request.path_info.removeprefix(ROOT),
        query=request.GET.dict(),
        headers=dict(request.headers),
        body=request.body,
    )
    try:
        if request.method != "PATCH":  # Service.read_patch enforces the limits for a PATCH.
            _require_size_at_most(LARGEST_BODY, scim_request.body)
        answer = ScimHandler(_service, Accounts(caller_of(request))).handle(scim_request)
    except SCIMException as error:
        answer = _service.error_response(error)
    headers = {"Content-Type": SCIM_JSON} | dict(answer.headers)
    if answer.body is None:
        return HttpResponse(status=answer.status, headers=headers)
    content_type = headers.pop("Content-Type")
    return JsonResponse(
        answer.body, status=answer.status, headers=headers, content_type=content_type
    )
