"""Hands a request to scim2-server."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from scim2_models import (
    ResourceType,
    SCIMException,
    ScimPolicy,
    ScimProvider,
    ServiceProviderConfig,
)
from scim2_server.handler import ScimHandler
from scim2_server.requests import ScimRequest
from scim2_server.service import ScimService

from shiftswap.api.scim.storage import Accounts
from shiftswap.api.scim.users import EnterpriseUser, HospitalUser, User
from shiftswap.web.errors import SCIM_JSON

ROOT = "/scim/v2"
ABILITIES = {
    "patch": {"supported": True},
    "filter": {"supported": True, "maxResults": 200},
    "bulk": {"supported": False, "maxOperations": 0, "maxPayloadSize": 0},
    **{name: {"supported": False} for name in ["changePassword", "sort", "etag"]},
    "authenticationSchemes": [
        {"type": "oauthbearertoken", "name": "Token", "description": "A ShiftSwap token"}
    ],
}

_service = ScimService(
    ScimProvider(
        [User, EnterpriseUser],
        [ResourceType.from_resource(HospitalUser)],
        ServiceProviderConfig.model_validate(ABILITIES),
        # Entra sends attributes that we do not keep, and patches values that are not there yet.
        ScimPolicy(
            unknown=ScimPolicy.Unknown.ignore,
            unmatched_path_filter=ScimPolicy.UnmatchedPathFilter.create,
        ),
    )
)
_handler = ScimHandler(_service, Accounts())


def serve(request: HttpRequest) -> HttpResponse:
    asked = ScimRequest(
        method=request.method or "",
        base_url=settings.PUBLIC_URL + ROOT,
        path=request.path_info.removeprefix(ROOT),
        query=request.GET.dict(),
        headers=dict(request.headers),
        body=request.body,
    )
    try:
        answer = _handler.handle(asked)
    except SCIMException as error:
        answer = _service.error_response(error)
    headers = {"Content-Type": SCIM_JSON} | dict(answer.headers)
    if answer.body is None:
        return HttpResponse(status=answer.status, headers=headers)
    content_type = headers.pop("Content-Type")
    return JsonResponse(
        answer.body, status=answer.status, headers=headers, content_type=content_type
    )
