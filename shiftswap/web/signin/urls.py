from allauth.account import views as allauth
from django.urls import include, path

from shiftswap.web.access import public
from shiftswap.web.manage import members, settings, setup
from shiftswap.web.nurse import me
from shiftswap.web.signin import views as signin

_of_a_unit = [
    path("settings/", settings.unit_settings, name="unit-settings"),
    path("another/", setup.new_unit, name="new-unit"),
    path("staff/", members.staff_list, name="staff"),
    path("staff/new/", members.new_member, name="new-member"),
    path("staff/invitations/", members.invitations, name="invitations"),
    path("staff/qr/", members.qr_sheet, name="qr-sheet"),
    path("staff/<int:member_id>/", members.member, name="member"),
    path("staff/<int:member_id>/invite/", members.invite_member, name="invite-member"),
    path("staff/<int:member_id>/phone/", members.new_phone, name="new-phone"),
    path("staff/<int:member_id>/qr/", members.member_qr, name="member-qr"),
]

urlpatterns = [
    # Only allauth's two code views are mounted: its others would let a stranger sign up.
    path("signin/", public(allauth.request_login_code), name="account_request_login_code"),
    path("signin/code/", public(allauth.confirm_login_code), name="account_confirm_login_code"),
    path("signin/", public(allauth.request_login_code), name="account_login"),
    path("link/<str:token>/", signin.link, name="link"),
    path("signout/", signin.sign_out, name="sign-out"),
    path("setup/<str:token>/", setup.setup, name="setup"),
    path("me/", me.me, name="me"),
    path("me/welcomed/", me.dismiss_welcome, name="dismiss-welcome"),
    path("me/calendar/reset/", me.new_feed, name="new-feed"),
    path("terms/", me.terms, name="terms"),
    path("units/<int:unit_id>/", include(_of_a_unit)),
]
