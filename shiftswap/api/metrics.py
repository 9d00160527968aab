"""Metrics are read from the database at each scrape, so any process can report all of them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import timedelta
from math import inf

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from claims.records.attention import Attention
from claims.staff.models import Unit
from notifications import questions
from notifications.carrier.flow import blockage
from notifications.database import database_now
from notifications.queue.presence import live_workers
from shiftswap.runtime.automatic_backups import backup_status
from shiftswap.web.errors import wrong_method


def serve(request: HttpRequest) -> HttpResponse:
    if request.method not in {"GET", "HEAD"}:
        return wrong_method(request, "GET, HEAD")
    return HttpResponse(
        generate_latest(_DatabaseCollector()), content_type=CONTENT_TYPE_PLAIN_0_0_4
    )


class _DatabaseCollector(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        now, units = database_now(), list(Unit.objects.all())
        attention, waits = Attention(units, now), questions.longest_waits(now)
        failures = questions.failures_since(now - timedelta(hours=1))
        open_shifts = Counter(
            shift.unit_id for shift in attention.uncovered() if not shift.holder_id
        )
        flagged = [text.scope for text in attention.undelivered()]
        yield _labeled_gauge(
            "channel",
            "oldest_waiting_seconds",
            "How long the oldest message that is due has waited.",
            {
                channel: waits.get(channel, timedelta()).total_seconds()
                for channel in settings.SENDERS
            },
        )
        yield _labeled_gauge(
            "channel",
            "failed_tries_last_hour",
            "Tries that failed or had no clear answer.",
            {channel: failures.get(channel, 0) for channel in settings.SENDERS},
        )
        yield _labeled_gauge(
            "unit",
            "failed_texts",
            "Texts on the board that nobody has followed up.",
            {unit.name: flagged.count(unit.scope) for unit in units},
        )
        yield _labeled_gauge(
            "unit",
            "open_holes",
            "Open shifts in the next 7 days.",
            {unit.name: open_shifts.get(unit.pk, 0) for unit in units},
        )
        late = questions.timer_lateness(now).total_seconds()
        yield _gauge("timer_lateness_seconds", "How overdue the most overdue timer is.", late)
        yield _gauge("live_workers", "Workers that have checked in.", live_workers(now).count())
        yield _gauge("texts_stuck", "1 while the board is red.", bool(blockage(now)))
        if (backups := backup_status(now)).is_on:
            age = backups.age.total_seconds() if backups.age is not None else inf
            yield _gauge("backup_age_seconds", "The age of the last automatic backup.", age)
            description = "1 if the latest try failed, or a backup is overdue."
            yield _gauge("backup_failing", description, backups.is_failing)


def _gauge(name: str, description: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"shiftswap_{name}", description, value)


def _labeled_gauge(
    label: str, name: str, description: str, values: Mapping[str, float]
) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"shiftswap_{name}", description, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
