"""Running an action for a form: once, however often a browser sends it."""

import hashlib
import json
import logging
from collections.abc import Callable
from typing import TypeVar

from django import forms
from django.contrib import messages
from django.db import connection
from django.http import HttpRequest

from claims.staff.changes import all_or_nothing
from claims.staff.refusals import AlreadyDone, NotYours, Refusal
from claims.staff.unreachable import gathering_the_untold, name_the_untold
from notifications.duplicates import count_duplicate

log = logging.getLogger(__name__)

Result = TypeVar("Result")

KEY_FIELD = "form_key"
REPEATED = "That had already been sent, so nothing more was done."


def submit(
    request: HttpRequest,
    action: Callable[[], Result],
    done: str | Callable[[Result], str] = "",
    *,
    form: forms.BaseForm | None = None,
    warning: Callable[[Result], str] | None = None,
) -> bool:
    """Tells the person `done` or the refusal, and returns False for a refusal."""
    try:
        with all_or_nothing(), gathering_the_untold() as untold:
            if not _spend_key(request):
                return _repeated(request, "a repeated form", REPEATED)
            result = action()
    except NotYours:
        raise
    except Refusal as refusal:
        log.info("refused", extra={"code": refusal.code})
        _spend_key(request)  # what was refused now must not happen by replay later
        if isinstance(refusal, AlreadyDone):
            return _repeated(request, "a repeated tap", str(refusal))
        if form is None:
            messages.error(request, str(refusal))
        else:
            form.add_error(None, str(refusal))  # it is drawn again, with a new key
        return False
    messages.success(request, done(result) if callable(done) else done)
    if untold:
        messages.warning(request, name_the_untold(untold))
    if warning and (words := warning(result)):
        messages.warning(request, words)
    return True


def _repeated(request: HttpRequest, what: str, says: str) -> bool:
    count_duplicate(what)
    messages.info(request, says)
    return True


def _spend_key(request: HttpRequest) -> bool:
    """False if it had been spent already."""
    if KEY_FIELD not in request.POST:
        return True
    # With the fields in it, a form that was edited and sent again counts as a new one.
    fields = sorted(item for item in request.POST.lists() if item[0] != "csrfmiddlewaretoken")
    files = [(file.name, file.size) for file in request.FILES.getlist("file")]
    sending = json.dumps([request.user.pk, request.path, fields, files])
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO staff_submission (digest) VALUES (%s) ON CONFLICT DO NOTHING",
            [hashlib.sha256(sending.encode()).hexdigest()],
        )
        return bool(cursor.rowcount)
