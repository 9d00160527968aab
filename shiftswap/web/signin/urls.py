from django.urls import path

from shiftswap.web.access import public
from shiftswap.web.signin import recovery, sign_on, views
from shiftswap.web.signin.code_views import AskForCode, EnterCode
from shiftswap.web.signin.double_taps import forgiving_double_taps
from shiftswap.web.signin.sessions import remembers_shared_choice

_ask_for_code = public(remembers_shared_choice(forgiving_double_taps(AskForCode.as_view())))
_enter_code = public(forgiving_double_taps(EnterCode.as_view()))

urlpatterns = [
    # Only allauth's two code views are mounted: its others would let a stranger sign up.
    path("signin/", _ask_for_code, name="account_request_login_code"),
    path("signin/code/", _enter_code, name="account_confirm_login_code"),
    path("signin/", _ask_for_code, name="account_login"),
    path("signin/hospital/", sign_on.start, name="sign-on"),
    path("signin/hospital/back/", sign_on.provider_callback, name="sign-on-return"),
    path("me/hospital-account/", sign_on.link, name="sign-on-link"),
    path("signin/recover/", recovery.recover, name="recover"),
    path("me/recovery-code/", recovery.new_code, name="new-recovery-code"),
    path("signin/link/", views.paste_link, name="paste-link"),
    path("link/<str:token>/", views.link, name="link"),
    path("signout/", views.sign_out, name="sign-out"),
]
