"""Work that ran again without having a second effect is counted here, for the status page."""

import logging

from notifications.models import Duplicate
from notifications.trace import current_trace

log = logging.getLogger(__name__)


def count_duplicate(what: str, *, message_id: int | None = None) -> None:
    trace = current_trace()
    Duplicate.objects.create(
        what=what, message_id=message_id, started_by=trace.started_by, trace=trace.id
    )
    log.info("duplicate avoided", extra={"what": what, "text": message_id})
