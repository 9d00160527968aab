from django.urls import include, path

from notifications import webhooks
from shiftswap.runtime import errors, health, status
from shiftswap.staff.access import public

urlpatterns = [
    path("", include("claims.urls")),
    path("", include("shiftswap.staff.urls")),
    path("units/<int:unit_id>/status/", status.status, name="status"),
    path("units/<int:unit_id>/texts/<int:message_id>/", status.story, name="story"),
    path("sms/inbound/", public(webhooks.inbound), name="sms-inbound"),
    path("sms/status/<uuid:attempt_id>/", public(webhooks.status), name="sms-status"),
    path("healthz", health.healthz),
    path("readyz", health.readyz),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
