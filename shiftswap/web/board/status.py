"""These pages show the state of the workers and the outbox, and the history of each text."""

import re

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from claims.staff.models import Access, Person, Unit
from claims.staff.texting import names_at
from notifications.carrier.flow import flow_at
from notifications.database import database_now
from notifications.questions import queue_status, texts_of
from shiftswap.web.access import SignedIn, for_unit

PAGE_SIZE = 30


@for_unit(Access.CHARGE)
def status(request: SignedIn, unit: Unit) -> HttpResponse:
    now = database_now()
    state = queue_status(now)
    texts = Paginator(texts_of(unit.scope), PAGE_SIZE).get_page(request.GET.get("page"))
    names, oldest = names_at({text.recipient for text in texts}, unit), state.oldest_due
    page = vars(state) | {
        "unit": unit,
        **vars(flow_at(now, scope=unit.scope)),
        "workers": [
            (worker, max(int((now - worker.seen_at).total_seconds()), 0))
            for worker in state.workers
        ],
        "oldest_due_seconds": oldest and int((now - oldest.execute_after).total_seconds()),
        "duplicates_avoided": sum(times for _, times in state.duplicates),
        "passed_on": unit.unread_texts.select_related("person").order_by("-pk")[:PAGE_SIZE],
        "page": texts,
        "texts": [(text, names[text.recipient]) for text in texts],
    }
    return render(request, "status/status.html", page)


@for_unit(Access.CHARGE)
def story(request: SignedIn, unit: Unit, message_id: int) -> HttpResponse:
    message = get_object_or_404(texts_of(unit.scope), pk=message_id)
    duplicates = list(message.duplicates.order_by("pk"))
    message.started_by = _with_person_name(message.started_by)
    for duplicate in duplicates:
        duplicate.started_by = _with_person_name(duplicate.started_by)
    page = {
        "unit": unit,
        "text": message,
        "recipient": names_at([message.recipient], unit)[message.recipient],
        "attempts": message.attempts.order_by("number"),
        "duplicates": duplicates,
    }
    return render(request, "status/story.html", page)


def _with_person_name(started_by: str) -> str:
    """Replace "person 12" with a name. Traces use ids because they are written to the log."""
    return re.sub(r"^person (\d+)", lambda found: Person.objects.get(pk=found[1]).name, started_by)
