from django.contrib.auth.decorators import login_required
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


urlpatterns = [path("bare/", bare), *real]
