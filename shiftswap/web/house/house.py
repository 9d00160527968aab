"""House: which unit is short, and which can spare someone?"""

from django.template.response import TemplateResponse
from django.utils import timezone

from claims.records.house import worst_first
from claims.staff.models import Access
from claims.swaps.models import Away
from notifications.flow import blockage
from shiftswap.web.access import SignedIn, for_the_house
from shiftswap.web.live import live


@for_the_house(Access.CHARGE, or_viewing=True)
@live
def house(request: SignedIn) -> TemplateResponse:
    now = timezone.now()
    floats = Away.objects.in_force(now).exclude(to_unit=None).order_by("starts_at", "pk")
    page = {
        "standings": worst_first(request.viewer.in_view.values(), now),
        "floats": floats.with_her_work(now).select_related("person", "unit", "to_unit"),
        "blockage": blockage(now),
        "is_admin": request.viewer.person.house_access >= Access.SCHEDULER,
    }
    return TemplateResponse(request, "house/house.html", page)
