"""This middleware reserves a thread for health checks.

Otherwise, if the database froze, pages would take every thread and no check would be answered.
"""

import threading

from django.http import HttpRequest, HttpResponse
from django.urls import resolve

from shiftswap.web.errors import Handler, try_again_in_a_moment

THREADS_FOR_PAGES = 8  # The server has one more thread than this.
STALLED_AFTER_SECONDS = 3
HEALTH_CHECKS = {"/healthz", "/readyz"}


def keep_the_last_thread_free(get_response: Handler) -> Handler:
    page_slots = threading.BoundedSemaphore(THREADS_FOR_PAGES)
    is_stalled = threading.Event()

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path in HEALTH_CHECKS and request.method in {"GET", "HEAD"}:
            # Skip the other middleware, which would refuse a probe whose Host is an IP address.
            answer: HttpResponse = resolve(request.path).func(request)
            return answer
        if not page_slots.acquire(timeout=0 if is_stalled.is_set() else STALLED_AFTER_SECONDS):
            is_stalled.set()
            return try_again_in_a_moment(request)
        is_answered = False
        try:
            response = get_response(request)
            is_answered = response.status_code < 500
            return response
        finally:
            page_slots.release()
            if is_answered:
                is_stalled.clear()

    return middleware
