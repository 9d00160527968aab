"""A form with a reason field asks what the rules would say while the user fills it in."""

from collections.abc import Callable

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from claims.swaps.moves.on_flag import dry_run_refusal


def flags_for(request: HttpRequest, form: forms.Form, action: Callable[[], object]) -> HttpResponse:
    objection = dry_run_refusal(action) if form.is_valid() else ""
    return render(request, "board/flags.html", {"says": objection})
