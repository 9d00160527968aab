"""These views extend allauth's two sign-in code pages to say why they refuse someone."""

from typing import Any

from allauth.account.views import ConfirmLoginCodeView, RequestLoginCodeView
from django.conf import settings
from django.contrib import messages
from django.contrib.messages import get_messages
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.views import View

from claims.staff.audit import audit_failure
from claims.staff.formats.phones import phone_warning
from claims.staff.models import Person
from notifications.carrier.holds import is_on_hold
from notifications.channels import get_sender
from shiftswap.web.access import client_ip
from shiftswap.web.signin.codes import CODE_ID_KEY, CODE_PHONE_KEY
from shiftswap.web.signin.sessions import safe_next_url, sign_in_page

MAX_GUESSES = 3
CODE_EXPIRED = "That code has expired. Codes last 10 minutes, so ask for a new one."
TOO_MANY_GUESSES = "After three wrong tries, that code no longer works. Ask for a new one."


class _OnlyWithTexts(View):
    """This view issues and accepts no code until Twilio is set up. The sign-in page says why."""

    def dispatch(self, request: HttpRequest, *arguments: Any, **options: Any) -> Any:
        if request.method == "POST" and not get_sender().reaches_phones:
            return redirect(sign_in_page(safe_next_url(request)))
        return super().dispatch(request, *arguments, **options)


class AskForCode(_OnlyWithTexts, RequestLoginCodeView):  # type: ignore[misc]
    def _redirect_to_pending_stage(self, *_: Any) -> None:
        """Keep this form open while a code is on its way, in case the number was mistyped."""


class EnterCode(_OnlyWithTexts, ConfirmLoginCodeView):  # type: ignore[misc]
    # A repeat of an earlier guess, as after a double tap, does not count again.
    is_repeat = False

    def dispatch(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        code_id = request.session.get(CODE_ID_KEY)
        if request.method == "POST" and code_id:
            typed = salted_hmac("guess", request.POST.get("code", "")).hexdigest()
            self.is_repeat = typed in cache.get_many(_guess_keys(code_id)).values()
            if not self.is_repeat and not _count_guess(code_id, typed):
                return _back_to_sign_in(request, TOO_MANY_GUESSES)
        response: HttpResponse = super().dispatch(request, *arguments, **options)
        if (
            response.get("Location") != reverse("account_request_login_code")
            or not code_id
            or get_messages(request)
        ):
            return response
        is_spent = cache.has_key(_guess_keys(code_id)[-1])
        return _back_to_sign_in(request, TOO_MANY_GUESSES if is_spent else CODE_EXPIRED)

    def form_invalid(self, form: Any) -> Any:
        if self.is_repeat:
            return self.render_to_response(self.get_context_data(form=form))
        phone = self.request.session.get(CODE_PHONE_KEY, "")
        owner = Person.objects.filter(phone=phone).first() or "an unknown number"
        audit_failure(f"Someone tried a wrong code for {owner}.", address=client_ip(self.request))
        return super().form_invalid(form)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        page: dict[str, Any] = super().get_context_data(**context)
        return page | {
            "doubt": phone_warning(page["phone"]),
            "texts_are_held_up": is_on_hold(),
            "our_number": settings.TWILIO_FROM_NUMBER,
        }


def _count_guess(code_id: str, typed: str) -> bool:
    """Record a guess in the cache, and return False if no guesses were left.

    allauth counts guesses in the session, where simultaneous guesses would each see a count of
    zero.
    """
    lifetime = 2 * settings.ACCOUNT_LOGIN_BY_CODE_TIMEOUT
    return any(cache.add(key, typed, lifetime) for key in _guess_keys(code_id))


def _guess_keys(code_id: str) -> list[str]:
    return [f"guess:{code_id}:{number}" for number in range(1, MAX_GUESSES + 1)]


def _back_to_sign_in(request: HttpRequest, why: str) -> HttpResponse:
    messages.error(request, why)
    return redirect(sign_in_page(safe_next_url(request)))
