from django.urls import include, path

from shiftswap.runtime import health
from shiftswap.sms import webhooks
from shiftswap.web import errors
from shiftswap.web.access import public

urlpatterns = [
    path("", include("shiftswap.web.nurse.urls")),
    path("", include("shiftswap.web.schedule.urls")),
    path("", include("shiftswap.web.signup.urls")),
    path("", include("shiftswap.web.board.urls")),
    path("", include("shiftswap.web.manage.urls")),
    path("", include("shiftswap.web.house.urls")),
    path("", include("shiftswap.web.signin.urls")),
    path("", include("shiftswap.api.urls")),
    path("sms/inbound/", public(webhooks.inbound), name="sms-inbound"),
    path("sms/status/<uuid:attempt_id>/", public(webhooks.status), name="sms-status"),
    path("healthz", health.healthz),
    path("readyz", health.readyz),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
