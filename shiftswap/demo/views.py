from collections import defaultdict
from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.sheets.files.workbook import read_file
from claims.staff.formats.names import tidy
from claims.staff.models import Access, Membership, Person, Unit
from shiftswap.demo.floor import SCHEDULER
from shiftswap.demo.hospital import ICU_CHARGE, ICU_NURSE, SUPERVISOR, VIEWER
from shiftswap.demo.models import Bubble
from shiftswap.demo.phones import send_from
from shiftswap.demo.workbook import formatted_workbook
from shiftswap.web.access import SignedIn, for_unit, public
from shiftswap.web.signin.sessions import start_session

CAST = {
    "Denise Carter": "Day nurse. Claim a shift, answer a trade offer, or sign up for next period.",
    "Maria Lopez": "Day nurse. Read a message, post a shift, find a trade, or call off.",
    "Grace Kim": "Charge nurse. Accept a call-off, approve a swap, or message the staff.",
    SCHEDULER: "Scheduler. Balance and publish the sign-up, or manage staff and time off.",
    SUPERVISOR: "Supervisor and administrator. Float a nurse, or read the audit trail.",
    VIEWER: "Staffing office. Sees every schedule, and can change none.",
    ICU_NURSE: "ICU nurse. Bid on an open shift.",
    ICU_CHARGE: "ICU charge nurse. Read a text that was passed on, log calls, or add an incentive.",
}
BUBBLES_SHOWN = 12


@public
def choose(request: HttpRequest) -> HttpResponse:
    members = Membership.objects.current().select_related("person", "role").order_by("person__name")
    by_name = {member.person.name: member for member in members}
    cast = [(by_name[name], about) for name, about in CAST.items() if name in by_name]
    return render(request, "demo/choose.html", {"cast": cast, "members": by_name.values()})


@public
@require_POST
def become(request: HttpRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id, is_active=True)
    start_session(request, person, shared_computer=False, how="the demo's chooser")
    if person.has_hospital_wide_access:
        return redirect("house")
    return redirect("open" if person.memberships.filter(access=Access.NURSE).exists() else "board")


@public
def phones(request: HttpRequest) -> HttpResponse:
    threads: dict[str, list[Bubble]] = defaultdict(list)
    if own := getattr(request.user, "phone", None):
        threads[own] = []
    bubbles = list(Bubble.objects.order_by("-pk"))
    for bubble in bubbles:
        threads[bubble.phone].append(bubble)
    names = dict(Person.objects.values_list("phone", "name"))
    page = {
        "unit": Unit.objects.first(),
        "freshness": len(bubbles),
        "phones": [
            (phone, names.get(phone, "The desk"), thread[:BUBBLES_SHOWN])
            for phone, thread in threads.items()
        ],
    }
    return render(request, "demo/phones.html", page)


@public
@require_POST
def reply(request: HttpRequest) -> HttpResponse:
    if body := tidy(request.POST.get("body", ""))[:320]:
        send_from(tidy(request.POST.get("phone", "")), body)
    return redirect("demo-phones")


@for_unit(Access.SCHEDULER)
@require_POST
def try_workbook(request: SignedIn, unit: Unit) -> HttpResponse:
    first = unit.clock.date_of(timezone.now()) + timedelta(weeks=10)  # after the demo's schedule
    sheets = [sheet.stored() for sheet in read_file(formatted_workbook(first))]
    upload = unit.uploads.create(name="Extra cover.xlsx", sheets=sheets)
    return redirect("preview", unit.pk, upload.pk)
