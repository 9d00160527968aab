from django.urls import path

from shiftswap.web.house import access, audit, connections, floats, house, people, signing_in

urlpatterns = [
    path("house/", house.house, name="house"),
    path("house/access/", access.raised_access, name="raised-access"),
    path("house/audit/", audit.audit_trail, name="audit"),
    path("house/audit.csv", audit.audit_csv, name="audit-csv"),
    path("house/connections/", connections.connections, name="connections"),
    path("house/tokens/new/", connections.new_token, name="new-token"),
    path("house/tokens/<int:token_id>/revoke/", connections.revoke, name="revoke-token"),
    path("house/webhooks/new/", connections.new_webhook, name="new-webhook"),
    path("house/webhooks/<int:webhook_id>/", connections.change_webhook, name="change-webhook"),
    path("house/people/", people.people, name="people"),
    path("house/people/<int:person_id>/", people.person, name="person"),
    path("house/people/<int:person_id>/act/", people.act_on_person, name="act-on-person"),
    path("house/signing-in/", signing_in.signing_in, name="signing-in"),
    path("units/<int:unit_id>/floats/", floats.whom_to_float, name="whom-to-float"),
    path("shifts/<int:shift_id>/float/", floats.float_holder, name="float"),
]
