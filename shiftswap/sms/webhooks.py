"""These views receive Twilio's callbacks. A signature replaces both sign-in and the CSRF token."""

from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, HttpResponseForbidden
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from twilio.request_validator import RequestValidator

from notifications.channels.base import Incoming
from notifications.channels.sms.inbox import receive
from notifications.channels.sms.twilio_codes import read_status
from notifications.database import database_now
from notifications.outcomes import record_callback
from notifications.trace import current_trace, tracing

EMPTY_TWIML = '<?xml version="1.0" encoding="UTF-8"?><Response />'


@csrf_exempt
@require_POST
def inbound(request: HttpRequest) -> HttpResponse:
    if not _signed_by_twilio(request):
        return HttpResponseForbidden("Bad signature")
    sid, phone = request.POST.get("MessageSid"), request.POST.get("From")
    if not sid or not phone:
        return HttpResponseBadRequest("MessageSid and From are required")
    with tracing("a reply by text", continuing=current_trace().id):
        receive(Incoming(sid, phone, request.POST.get("Body", ""), database_now()))
    # Answers go through the outbox, where they are tracked like any other text.
    return HttpResponse(EMPTY_TWIML, content_type="text/xml")


@csrf_exempt
@require_POST
def status(request: HttpRequest, attempt_id: UUID) -> HttpResponse:
    if not _signed_by_twilio(request):
        return HttpResponseForbidden("Bad signature")
    sid, code = request.POST.get("MessageSid"), request.POST.get("ErrorCode", "")
    if not sid:
        return HttpResponseBadRequest("MessageSid is required")
    report = read_status(
        sid=sid,
        status=request.POST.get("MessageStatus", ""),
        code=int(code) if code.isdecimal() else None,
    )
    record_callback(attempt_id, report)
    return HttpResponse(status=204)


def _signed_by_twilio(request: HttpRequest) -> bool:
    token, signature = settings.TWILIO_AUTH_TOKEN, request.headers.get("X-Twilio-Signature", "")
    # Twilio signed the public address, not the one that a proxy passed on.
    url = settings.PUBLIC_URL + request.get_full_path()
    # With no token, anything signed with the empty key would pass.
    return bool(token) and bool(RequestValidator(token).validate(url, request.POST, signature))
