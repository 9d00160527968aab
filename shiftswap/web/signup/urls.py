from django.urls import include, path

from shiftswap.web.signup import balancing, periods, picking

_period_patterns = [
    path("", periods.period, name="manage-signup"),
    path("groups/", periods.groups, name="signup-groups"),
    path("close/", periods.close, name="close-signup"),
    path("cancel/", periods.cancel, name="cancel-signup"),
    path("place/", balancing.place, name="place-the-rest"),
    path("proposals/", balancing.proposals, name="proposals"),
    path("publish/", balancing.review, name="review-signup"),
    path("start-over/", balancing.back_to_picks, name="start-over"),
]

urlpatterns = [
    path("signup/", picking.sign_up, name="signup"),
    path("signups/<int:signup_id>/", picking.sign_up, name="signup-period"),
    path("signup/<str:iso_date>/", picking.pick_day, name="pick"),
    path("signup/<str:iso_date>/repeat/", picking.repeat, name="repeat-week"),
    path("units/<int:unit_id>/signups/", periods.periods, name="signups"),
    path("units/<int:unit_id>/signups/<int:signup_id>/", include(_period_patterns)),
]
