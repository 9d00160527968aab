"""The machinery behind the texts, and the story of each one."""

import re
from collections.abc import Iterable
from datetime import timedelta

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from claims.staff.models import Access, Person, Unit
from claims.staff.texting import recipients
from notifications.channels import get_sender
from notifications.clock import database_now
from notifications.flow import blockage
from notifications.models import Duplicate, Message, QueuedJob
from notifications.queue.parking import parked_jobs
from notifications.queue.presence import live_workers
from notifications.queue.timers import Lane
from shiftswap.web.access import SignedIn, for_unit

PAGE_SIZE = 30


@for_unit(Access.CHARGE)
def status(request: SignedIn, unit: Unit) -> HttpResponse:
    now = database_now()
    waiting = QueuedJob.objects.filter(status="queued")
    oldest_due = waiting.filter(execute_after__lte=now).order_by("execute_after").first()
    duplicates = Duplicate.objects.filter(at__gt=now - timedelta(days=7))
    texts = Message.objects.filter(scope=unit.scope).order_by("-pk")
    page = Paginator(texts, PAGE_SIZE).get_page(request.GET.get("page"))
    names = recipients(unit, page)
    return render(
        request,
        "status/status.html",
        {
            "unit": unit,
            "blockage": blockage(now),
            "texts_reach_phones": get_sender().reaches_phones,
            "workers": [(one, (now - one.seen_at).seconds) for one in live_workers(now)],
            "parked": sorted(parked_jobs().items()),
            "timers_waiting": waiting.filter(entrypoint=Lane.TIMERS).count(),
            "texts_waiting": Message.objects.filter(status=Message.Status.QUEUED).count(),
            "oldest_due": oldest_due,
            "oldest_due_seconds": oldest_due
            and int((now - oldest_due.execute_after).total_seconds()),
            "duplicates": duplicates.values("what").annotate(times=Count("pk")).order_by("-times"),
            "duplicates_avoided": duplicates.count(),
            "page": page,
            "texts": [(message, names[message.phone]) for message in page],
        },
    )


@for_unit(Access.CHARGE)
def story(request: SignedIn, unit: Unit, message_id: int) -> HttpResponse:
    message = get_object_or_404(Message, pk=message_id, scope=unit.scope)
    duplicates = list(message.duplicates.order_by("pk"))
    _name_the_starters([message, *duplicates])
    page = {
        "unit": unit,
        "text": message,
        "recipient": recipients(unit, [message])[message.phone],
        "attempts": message.attempts.order_by("number"),
        "duplicates": duplicates,
    }
    return render(request, "status/story.html", page)


def _name_the_starters(runs: Iterable[Message | Duplicate]) -> None:
    """Traces go in the log, so they say "person 12". A reader wants her name."""
    for run in runs:
        if found := re.match(r"person (\d+)", run.started_by):
            name = Person.objects.get(pk=found[1]).name
            run.started_by = name + run.started_by[found.end() :]
