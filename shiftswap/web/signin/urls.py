from allauth.account import views as allauth
from django.urls import path

from shiftswap.web.access import public
from shiftswap.web.signin import views

urlpatterns = [
    # Only allauth's two code views are mounted: its others would let a stranger sign up.
    path("signin/", public(allauth.request_login_code), name="account_request_login_code"),
    path("signin/code/", public(allauth.confirm_login_code), name="account_confirm_login_code"),
    path("signin/", public(allauth.request_login_code), name="account_login"),
    path("link/<str:token>/", views.link, name="link"),
    path("signout/", views.sign_out, name="sign-out"),
]
