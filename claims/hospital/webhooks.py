"""Webhooks push the change feed to an address. Each delivery waits for the last to arrive."""

import json
from collections.abc import Sequence
from datetime import timedelta
from functools import reduce
from operator import or_

from django.db import transaction
from django.db.models import Max, Q

from claims.hospital.change_feed import listed_changes
from claims.hospital.models import Revision, Webhook
from claims.staff.access.hospital_wide import require_admin
from claims.staff.audit import Topic, audit
from claims.staff.changes import Actor
from claims.staff.models import Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal
from notifications.channels.webhook import endpoints
from notifications.database import database_now
from notifications.outbox import Text, queue_texts
from notifications.questions import has_gotten_through
from notifications.queue.timers import chore
from notifications.terms import WEBHOOK, Importance

CHANGES_IN_A_DELIVERY = 500
# After this long, a delivery is replaced by a new delivery that includes any later changes.
RETRY_PERIOD = timedelta(days=1)


@transaction.atomic
def add_webhook(*, by: Actor, url: str, units: Sequence[Unit] = ()) -> str:
    """Add a webhook that is sent changes from now on, and return its secret."""
    require_admin(by)
    if objection := endpoints.objection_to(url):
        raise Refusal(Code.BAD_INPUT, objection)
    endpoint = endpoints.add(url)
    latest = Revision.objects.values_list("unit").annotate(last=Max("pk"))
    webhook = Webhook.objects.create(
        address=endpoint.address,
        unit_ids=[unit.pk for unit in units] or None,
        delivered={str(unit_id): last for unit_id, last in latest},
        made_by=by.name,
        maker=by if isinstance(by, Person) else None,
    )
    audit(Topic.TOKEN, f"{by.name} added a webhook to {endpoint.host}, for {webhook.reach}.", by=by)
    return endpoint.secret


@transaction.atomic
def remove_webhook(*, by: Actor, webhook: Webhook) -> None:
    require_admin(by)
    if not Webhook.objects.filter(pk=webhook.pk).delete()[0]:
        raise AlreadyDone("That webhook has been removed.")
    host = endpoints.at(webhook.address).get().host
    endpoints.remove(webhook.address)
    audit(Topic.TOKEN, f"{by.name} removed the webhook to {host}.", by=by)


@transaction.atomic
def resume_webhook(*, by: Actor, webhook: Webhook) -> None:
    """Restart a stopped webhook after the last change that was delivered to it."""
    require_admin(by)
    endpoint = endpoints.at(webhook.address)
    if not endpoint.exclude(stopped_for="").update(stopped_for=""):
        raise AlreadyDone("That webhook is running.")
    audit(Topic.TOKEN, f"{by.name} started the webhook to {endpoint.get().host} again.", by=by)


@chore("feed_webhooks", every=timedelta(seconds=2))
def feed_webhooks() -> None:
    for webhook_id in Webhook.objects.values_list("pk", flat=True):
        with transaction.atomic():
            free = Webhook.objects.select_for_update(skip_locked=True)
            if webhook := free.filter(pk=webhook_id).first():
                _advance_delivery(webhook)


def _advance_delivery(webhook: Webhook) -> None:
    if webhook.message_id:
        if (has_arrived := has_gotten_through(webhook.message_id)) is None:
            return
        if has_arrived:
            webhook.delivered |= webhook.sending
        webhook.message_id = None
        webhook.save()
    if endpoints.at(webhook.address).exclude(stopped_for="").exists():
        return
    new = (Q(unit=unit, pk__gt=webhook.delivered.get(str(unit.pk), 0)) for unit in webhook.units)
    unsent = Revision.objects.filter(reduce(or_, new, Q(pk=None))).order_by("pk")
    if revisions := list(unsent[:CHANGES_IN_A_DELIVERY]):
        _deliver(webhook, revisions)


def _deliver(webhook: Webhook, revisions: list[Revision]) -> None:
    items, now = listed_changes(revisions), database_now()
    webhook.deliveries += 1
    body = {"type": "shifts.changed", "timestamp": items[-1]["at"], "data": {"items": items}}
    text = Text(
        key=f"{webhook.address}/{webhook.deliveries}",
        channel=WEBHOOK,
        recipient=webhook.address,
        body=json.dumps(body),
        kind="webhook",
        importance=Importance.PROMPT,
        scope=WEBHOOK,
        expires_at=now + RETRY_PERIOD,
    )
    [message] = queue_texts([text], cause="Shifts changed.", now=now)
    webhook.message_id = message.pk
    webhook.sending = {str(revision.unit_id): revision.pk for revision in revisions}
    webhook.save()
