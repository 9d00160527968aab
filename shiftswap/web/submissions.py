"""This module runs a form's action only once, however often a browser sends the form."""

import hashlib
import json
import logging
from collections.abc import Callable
from typing import TypeVar

from django import forms
from django.contrib import messages
from django.db import connection
from django.http import HttpRequest
from django.urls import reverse

from claims.staff.changes import all_or_nothing, collect_events
from claims.staff.models import Access, Event
from claims.staff.refusals import AlreadyDone, NotYours, Refusal
from claims.staff.unreachable import collect_unreachable_people, unreachable_warning
from claims.undoing.actions import undo_to_offer
from notifications.duplicates import count_duplicate

log = logging.getLogger(__name__)

Result = TypeVar("Result")

KEY_FIELD = "form_key"
REPEATED = "That was already sent, so it was not repeated."


def submit(
    request: HttpRequest,
    action: Callable[[], Result],
    done: str | Callable[[Result], str] = "",
    *,
    form: forms.BaseForm | None = None,
    warning: Callable[[Result], str] | None = None,
) -> bool:
    """Run `action`, and show the user `done` or the refusal. Return False if it was refused."""
    try:
        with (
            all_or_nothing(),
            collect_unreachable_people() as unreachable,
            collect_events() as events,
        ):
            if not _spend_key(request):
                return _report_repeat(request, "a repeated form", REPEATED)
            result = action()
    except NotYours:
        raise
    except Refusal as refusal:
        log.info("refused", extra={"code": refusal.code})
        _spend_key(request)  # A refused action must not succeed later through a replay.
        if isinstance(refusal, AlreadyDone):
            return _report_repeat(request, "a repeated tap", str(refusal))
        if form is None:
            messages.error(request, str(refusal))
        else:
            form.add_error(None, str(refusal))  # The form is rendered again, with a new key.
        return False
    says = done(result) if callable(done) else done
    messages.success(request, says, extra_tags=_undo_path(request, events))  # unless it is empty
    if unreachable:
        messages.warning(request, unreachable_warning(unreachable))
    if warning and (warning_text := warning(result)):
        messages.warning(request, warning_text)
    return True


def _undo_path(request: HttpRequest, events: list[Event]) -> str:
    """Return where to undo a manager's change, for the button beside its message."""
    viewer = getattr(request, "viewer", None)
    own = [event for event in events if viewer and viewer.has(Access.CHARGE, event.unit_id)]
    event = undo_to_offer(own)
    return reverse("undo-change", args=[event.unit_id, event.pk]) if event else ""


def _report_repeat(request: HttpRequest, kind: str, message: str) -> bool:
    count_duplicate(kind)
    messages.info(request, message)
    return True


def _spend_key(request: HttpRequest) -> bool:
    """Mark the form's key as used. Return False if it had already been used."""
    if KEY_FIELD not in request.POST:
        return True
    # The digest covers the fields, so a form that was edited and sent again counts as new.
    fields = sorted(item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken")
    files = [(file.name, file.size) for file in request.FILES.getlist("file")]
    submission = json.dumps([request.user.pk, request.path, fields, files])
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO staff_submission (digest) VALUES (%s) ON CONFLICT DO NOTHING",
            [hashlib.sha256(submission.encode()).hexdigest()],
        )
        return bool(cursor.rowcount)
