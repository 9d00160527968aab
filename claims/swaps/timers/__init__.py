"""These timers do delayed work. Each reads the current state, and is safe to run twice."""

from collections.abc import Iterator
from contextlib import contextmanager

from claims.staff.changes import TIMER, Change, changing
from claims.swaps.models import Posting


@contextmanager
def locked_posting(number: int) -> Iterator[tuple[Change, Posting]]:
    """Lock the posting's unit, and yield the change and the posting as it is now."""
    posting = Posting.with_trades.get(pk=number)
    with changing(posting.unit_id, by=TIMER) as change:
        yield change, posting.reloaded()


@contextmanager
def locked_posting_if_open(number: int) -> Iterator[tuple[Change, Posting | None]]:
    """Work like `locked_posting`, but yield None for the posting if it is no longer open."""
    with locked_posting(number) as (change, posting):
        yield change, posting if posting.status_at(change.now) == Posting.Status.OPEN else None
