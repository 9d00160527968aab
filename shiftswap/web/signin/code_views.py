"""allauth's two pages, told to say why they turn someone back."""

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
from claims.staff.formats.phones import doubt_about
from claims.staff.models import Person
from notifications.channels import get_sender
from notifications.questions import is_on_hold
from shiftswap.web.access import address_of
from shiftswap.web.signin.codes import HER_PHONE, THIS_CODE
from shiftswap.web.signin.sessions import onward_of, sign_in_page

ASK_AGAIN = "account_request_login_code"
MOST_GUESSES = 3
RAN_OUT = "That code has run out: each lasts 10 minutes. Ask for a new one."
THREE_WRONG = "After three wrong tries, that code no longer works. Ask for a new one."


class _OnlyWithTexts(View):
    """Until Twilio is set up, no code is issued or accepted. The sign-in page says why."""

    def dispatch(self, request: HttpRequest, *arguments: Any, **options: Any) -> Any:
        if request.method == "POST" and not get_sender().reaches_phones:
            return redirect(sign_in_page(onward_of(request)))
        return super().dispatch(request, *arguments, **options)


class AskForCode(_OnlyWithTexts, RequestLoginCodeView):  # type: ignore[misc]
    def _redirect_to_pending_stage(self, *_: Any) -> None:
        """She may have mistyped her number, so a code on its way does not bar this form."""


class EnterCode(_OnlyWithTexts, ConfirmLoginCodeView):  # type: ignore[misc]
    is_repeat = False  # of an earlier guess, as after a double tap, so it does not count again

    def dispatch(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        this_code = request.session.get(THIS_CODE)
        if request.method == "POST" and this_code:
            typed = salted_hmac("guess", request.POST.get("code", "")).hexdigest()
            self.is_repeat = typed in cache.get_many(_guess_keys(this_code)).values()
            if not self.is_repeat and not _take_a_guess(this_code, typed):
                return _turned_back(request, THREE_WRONG)
        response: HttpResponse = super().dispatch(request, *arguments, **options)
        if response.get("Location") != reverse(ASK_AGAIN) or not this_code or get_messages(request):
            return response
        is_spent = cache.has_key(_guess_keys(this_code)[-1])
        return _turned_back(request, THREE_WRONG if is_spent else RAN_OUT)

    def form_invalid(self, form: Any) -> Any:
        if self.is_repeat:
            return self.render_to_response(self.get_context_data(form=form))
        phone = self.request.session.get(HER_PHONE, "")
        whose = Person.objects.filter(phone=phone).first() or "a number that is nobody's"
        audit_failure(f"Someone tried a wrong code for {whose}.", address=address_of(self.request))
        return super().form_invalid(form)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        page: dict[str, Any] = super().get_context_data(**context)
        return page | {
            "doubt": doubt_about(page["phone"]),
            "texts_are_held_up": is_on_hold(),
            "our_number": settings.TWILIO_FROM_NUMBER,
        }


def _take_a_guess(code_id: str, typed: str) -> bool:
    """allauth counts in the session, which guesses sent at once would each read as empty."""
    life = 2 * settings.ACCOUNT_LOGIN_BY_CODE_TIMEOUT
    return any(cache.add(key, typed, life) for key in _guess_keys(code_id))


def _guess_keys(code_id: str) -> list[str]:
    return [f"guess:{code_id}:{number}" for number in range(1, MOST_GUESSES + 1)]


def _turned_back(request: HttpRequest, why: str) -> HttpResponse:
    messages.error(request, why)
    return redirect(sign_in_page(onward_of(request)))
