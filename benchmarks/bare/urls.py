from django.contrib.auth.decorators import login_required
from django.core.cache import caches
from django.http import HttpResponse
from django.urls import path

from claims.staff.models import Person
from claims.swaps import judging
from shiftswap.urls import urlpatterns as real
from shiftswap.web.access import public
from shiftswap.web.nurse import drawing


@public
@login_required
def bare(request):
    Person.objects.filter(pk=request.user.pk).update(welcomed=True)
    return HttpResponse()


@public
def forget(request):
    """As a process that has not yet seen these cards, days and verdicts."""
    caches["local"].clear()
    for kept in [drawing._draw, drawing.show_day, judging._judge_or_recall]:
        kept.cache_clear()
    return HttpResponse()


urlpatterns = [path("bare/", bare), path("forget/", forget), *real]
