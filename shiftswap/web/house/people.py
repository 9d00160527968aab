"""These pages let an administrator manage anyone's hospital id, account and offboarding."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Prefetch, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from claims.hospital.audit_search import MOST_WORDS
from claims.hospital.connections import connections_made_by, end_connections
from claims.hospital.identity import ID_LENGTH, set_hospital_id, unlink_account
from claims.hospital.models import Account
from claims.hospital.required_sign_on import why_shut_out
from claims.staff.access.hospital_wide import level_of
from claims.staff.access.lockouts import let_back_in
from claims.staff.models import Access, Membership, Person
from claims.swaps.people.leavers import offboard
from shiftswap.web.access import SignedIn, for_the_house
from shiftswap.web.fields import posted
from shiftswap.web.submissions import submit

PAGE_SIZE = 50
STILL_LINKED = (
    "The account {person.sign_on_subject} is still linked, and is the only one that signs in as "
    "{person.name}. If it is not theirs, remove the link."
)
ACTIONS = {
    "offboard": (offboard, "Their access has ended, and their future shifts are now open."),
    "unlink": (unlink_account, "The account is unlinked, and they have been signed out."),
    "disconnect": (end_connections, "Their tokens are revoked, and their webhooks are removed."),
    "let-in": (let_back_in, "They are no longer locked out."),
}


class IdForm(forms.Form):
    hospital_id = forms.CharField(
        label="Hospital ID",
        max_length=ID_LENGTH,
        required=False,
        help_text=(
            "Their ID in the hospital directory. Until an account is linked, whoever has "
            "this ID there can sign in as this person."
        ),
    )


@for_the_house(Access.SCHEDULER)
@require_safe
def people(request: SignedIn) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    memberships = Membership.objects.current().select_related("unit").order_by("unit")
    word_filters = (
        Q(name__icontains=word) | Q(hospital_id__icontains=word)
        for word in query.split()[:MOST_WORDS]
    )
    found = Person.objects.filter(*word_filters, merged_into=None).prefetch_related(
        Prefetch("memberships", memberships, to_attr="on_staff")
    )
    listed = Paginator(found.order_by("name", "pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "house/people.html", {"query": query, "page": listed})


@for_the_house(Access.SCHEDULER)
def person(request: SignedIn, person_id: int) -> HttpResponse:
    person, admin = get_object_or_404(Person, pk=person_id, merged_into=None), request.viewer.person
    form = IdForm(posted(request), initial=vars(person))
    if form.is_valid() and submit(
        request,
        lambda: set_hospital_id(by=admin, person=person, **form.cleaned_data),
        "Saved.",
        form=form,
    ):
        old_id, new_id = person.hospital_id, form.cleaned_data["hospital_id"].lower()
        if person.has_linked_account and old_id and old_id != new_id:
            # The old id may have let the wrong person in.
            messages.warning(request, STILL_LINKED.format(person=person))
        return redirect("person", person.pk)
    page = {
        "person": person,
        "form": form,
        "level": level_of(person),
        "connections": connections_made_by(person),
        "shut_out": why_shut_out(person),
        "members": person.memberships.current().select_related("unit", "role").order_by("unit"),
        "account": Account.objects.filter(person=person).first(),
        "shifts_ahead": person.shifts.standing().filter(starts_at__gt=timezone.now()).count(),
    }
    return render(request, "house/person.html", page)


@for_the_house(Access.SCHEDULER)
@require_POST
def act_on_person(request: SignedIn, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id, merged_into=None)
    if chosen := ACTIONS.get(request.POST.get("action", "")):
        action, done = chosen

        def act() -> None:
            action(by=request.viewer.person, person=person)
            if "disconnect" in request.POST:
                end_connections(by=request.viewer.person, person=person)

        submit(request, act, done)
    return redirect("person", person.pk)
