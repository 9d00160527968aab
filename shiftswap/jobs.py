"""These are the recurring jobs that maintain the installation itself."""

from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore

from claims.staff.models import Submission
from notifications.database import database_now
from notifications.queue.timers import chore
from shiftswap.runtime.automatic_backups import back_up_if_due


@chore("prune_sessions", every=timedelta(hours=1))
def prune_sessions() -> None:
    SessionStore.clear_expired()
    # A form cannot outlive its session, because signing in changes the CSRF token.
    longest_session = timedelta(seconds=settings.SESSION_COOKIE_AGE)
    Submission.objects.filter(at__lt=database_now() - longest_session).delete()


JOBS = [prune_sessions, back_up_if_due]
