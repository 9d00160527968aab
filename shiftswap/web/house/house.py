"""The House page shows which units are short, and which can spare someone."""

from django.template.response import TemplateResponse
from django.utils import timezone

from claims.floating.float_list import floats_in_force
from claims.records.house import worst_first
from claims.staff.models import Access
from notifications.carrier.flow import blockage
from shiftswap.runtime.automatic_backups import backup_status
from shiftswap.web.access import SignedIn, for_the_house
from shiftswap.web.live import live


@for_the_house(Access.CHARGE, or_viewing=True)
@live
def house(request: SignedIn) -> TemplateResponse:
    now, is_admin = timezone.now(), request.viewer.person.is_administrator
    page = {
        "standings": [
            (summary, request.viewer.has(Access.CHARGE, summary.unit.pk))
            for summary in worst_first(request.viewer.viewable_units.values(), now)
        ],
        "floats": floats_in_force(now),
        "blockage": blockage(now),
        "is_admin": is_admin,
        "backups": backup_status(now) if is_admin else None,
    }
    return TemplateResponse(request, "house/house.html", page)
