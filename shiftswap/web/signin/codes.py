"""This module adapts allauth's sign-in by texted code to ShiftSwap's people and outbox."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import RequestLoginCodeForm
from allauth.core import context, ratelimit
from allauth.core.exceptions import ImmediateHttpResponse
from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from claims.staff.formats.phones import read_phone
from claims.staff.models import Person, Unit
from claims.staff.refusals import Refusal
from claims.staff.texting import compose
from notifications.database import database_now
from notifications.outbox import queue_texts
from notifications.terms import Importance
from shiftswap.web.fields import PhoneField
from shiftswap.web.signin.sessions import (
    SHARED_AFTER_CODE,
    SharedComputerForm,
    redirect_if_sign_on_required,
    start_session,
)

CODE_PHONE_KEY = "code_sent_to"
SIGN_IN_METHOD = "a texted code"
CODE_ID_KEY = "code_id"
TOO_MANY_TODAY = (
    "This number has asked for 10 codes in a day, which is the limit. Ask your charge nurse for a "
    "sign-in QR code, or try tomorrow."
)


def find_phone(typed: str) -> str:
    """Parse a number in the format of any unit's country, since the person's unit is not known."""
    readings, refusal = [], None
    for region in set(Unit.objects.values_list("phone_region", flat=True)) or {"US"}:
        try:
            readings.append(read_phone(typed, region))
        except Refusal as error:
            refusal = error
    if refusal and not readings:
        raise refusal
    known = Person.objects.filter(phone__in=readings).values_list("phone", flat=True).first()
    return known or min(readings)


class RequestCodeForm(SharedComputerForm, RequestLoginCodeForm):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, request=context.request, **options)
        self.order_fields(["phone"])

    def clean_phone(self) -> str:
        phone: str = super().clean_phone()
        # Strangers are counted too, so that the answer says nothing of who is on the staff.
        if not ratelimit.consume(context.request, action="login_codes_in_a_day", key=phone):
            raise forms.ValidationError(TOO_MANY_TODAY)
        return phone

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            session = context.request.session
            session[SHARED_AFTER_CODE] = self.cleaned_data["shared"]
            session[CODE_PHONE_KEY], session[CODE_ID_KEY] = self.cleaned_data["phone"], uuid4().hex
        return dict(super().clean() or {})


class CodeAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "incorrect_code": "That code is not right. Check the latest text and try again.",
        "too_many_login_attempts": (
            "Too many tries. Wait a minute, or ask your charge nurse for a sign-in QR code."
        ),
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def phone_form_field(self, **options: Any) -> PhoneField:
        return PhoneField(find_phone, label="Your cell phone number", **options)

    def get_user_by_phone(self, phone: str) -> Person | None:
        return Person.objects.filter(phone=phone, is_active=True).first()

    def get_phone(self, user: Person) -> tuple[str, bool] | None:
        return (user.phone, True) if user.phone else None

    def set_phone_verified(self, user: Person, phone: str) -> None:
        """Do nothing. Numbers come from the scheduler, so they are never unverified."""

    def get_login_stages(self) -> list[str]:
        return ["allauth.account.stages.LoginByCodeStage"]

    def send_verification_code_sms(self, user: Person, phone: str, code: str, **_: Any) -> None:
        now = database_now()
        lifetime = timedelta(seconds=settings.ACCOUNT_LOGIN_BY_CODE_TIMEOUT)
        text = compose(
            unit=user.memberships.current().earliest("unit_id").unit,
            phone=phone,
            occasion=f"signin:{uuid4()}",
            kind="sign-in code",
            says=f"Your ShiftSwap sign-in code is {code}. Do not share it.",
            importance=Importance.PROMPT,
            expires_at=now + lifetime,
            topic="sign-in code",
            secret=True,
        )
        queue_texts([text], cause=f"Someone asked to sign in as {user.name}.", now=now)

    def pre_login(self, request: HttpRequest, user: Person, **_: Any) -> HttpResponse | None:
        # Refuse a code if its phone number has since been replaced, or the person has left.
        if not user.is_active or user.phone != request.session.get(CODE_PHONE_KEY):
            return redirect(settings.LOGIN_URL)
        return None

    def login(self, request: HttpRequest, user: Person) -> None:
        # This check waits until the code is verified. Any earlier, it would tell a stranger about
        # the number's owner.
        if refusal := redirect_if_sign_on_required(request, user, SIGN_IN_METHOD):
            raise ImmediateHttpResponse(refusal)
        is_shared = request.session.pop(SHARED_AFTER_CODE, False)
        start_session(request, user, shared_computer=is_shared, how=SIGN_IN_METHOD)

    def add_message(self, request: HttpRequest, level: int, *args: Any, **kwargs: Any) -> None:
        """Drop allauth's messages. The views explain refusals, and "signed in" is only noise."""
