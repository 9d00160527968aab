import gc
from functools import cache

from django.contrib.auth.decorators import login_required
from django.core.cache import caches
from django.http import HttpResponse
from django.urls import path

from claims.staff.models import Person
from shiftswap.urls import urlpatterns as real
from shiftswap.web.access import public


@public
@login_required
def bare(request):
    Person.objects.filter(pk=request.user.pk).update(welcomed=True)
    return HttpResponse()


@cache
def bounded_caches():
    """Found, not listed, so that a new one cannot flatter the cold figures."""
    return [
        found
        for found in gc.get_objects()
        if type(found) is type(bounded_caches)
        and found.__module__.startswith(("claims.", "notifications.", "shiftswap."))
        and found.cache_info().maxsize
    ]


@public
def forget(request):
    """As a process that has not yet seen these cards, days, rows and verdicts."""
    caches["local"].clear()
    for kept in bounded_caches():
        kept.cache_clear()
    return HttpResponse()


urlpatterns = [path("bare/", bare), path("forget/", forget), *real]
