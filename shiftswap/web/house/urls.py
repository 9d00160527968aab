from django.urls import path

from shiftswap.web.house import access, floats, house

urlpatterns = [
    path("house/", house.house, name="house"),
    path("house/access/", access.raised_access, name="raised-access"),
    path("units/<int:unit_id>/floats/", floats.whom_to_float, name="whom-to-float"),
    path("units/<int:unit_id>/floats/<int:away_id>/end/", floats.end, name="end-float"),
    path("shifts/<int:shift_id>/float/", floats.float_her, name="float"),
]
