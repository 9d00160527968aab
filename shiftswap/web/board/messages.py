"""These views write a message to staff, show who has acknowledged it, and acknowledge it."""

from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from claims.messages.actions import acknowledge, remind, send_message, withdraw_message
from claims.messages.drafts import GROUP_NAMES, Draft, Plan, To
from claims.messages.models import MESSAGE_LENGTH, Reader, StaffMessage
from claims.messages.queries import receipts, recent_messages
from claims.staff.formats.names import role_key
from claims.staff.models import Access, Membership, Unit
from claims.staff.refusals import Refusal
from shiftswap.web.access import SignedIn, for_unit, signed_in
from shiftswap.web.fields import ToggleMany, Toggles, posted
from shiftswap.web.live import live
from shiftswap.web.submissions import submit

ROLE = "role:"


class MessageForm(forms.Form):
    body = forms.CharField(
        label="Message",
        required=False,  # The draft says what is wrong with an empty or long message.
        widget=forms.Textarea({"rows": 4, "dir": "auto"}),
        help_text=f"Up to {MESSAGE_LENGTH} characters. Never include patient information.",
    )
    days = forms.TypedChoiceField(
        label="Keep it pinned for",
        choices=[(1, "1 day"), (3, "3 days"), (7, "1 week")],
        coerce=int,
        initial=1,
        widget=Toggles,
    )
    is_urgent = forms.BooleanField(
        label="Urgent: text people even in their quiet hours", required=False
    )

    def __init__(self, data: Any, unit: Unit, units: list[Unit]) -> None:
        super().__init__(data, initial={"units": [unit.pk]})
        self.units = {other.pk: other for other in [unit, *units]}
        staff = Membership.objects.current().filter(unit__in=units).order_by("-role")
        roles = {
            role_key(name): name for name in staff.values_list("role__name", flat=True).distinct()
        }
        groups = [(to.value, name) for to, name in GROUP_NAMES.items()]
        groups += [(ROLE + name, name) for name in sorted(roles.values())]
        self.fields["to"] = forms.ChoiceField(
            choices=groups, initial=To.EVERYONE.value, widget=Toggles
        )
        if len(units) > 1:
            self.fields["units"] = forms.TypedMultipleChoiceField(
                choices=[(other.pk, other.name) for other in units],
                coerce=int,
                widget=ToggleMany,
                error_messages={"required": "Choose at least one unit."},
            )
        self.order_fields(["body", "units", "to"])

    def draft(self) -> Draft:
        data = dict(self.cleaned_data)
        to, chosen = data.pop("to"), data.pop("units", self.units)
        group = (
            {"to": To.ROLE, "role": to.removeprefix(ROLE)}
            if to.startswith(ROLE)
            else {"to": To(to)}
        )
        return Draft(
            units=[unit for pk, unit in self.units.items() if pk in chosen], **group, **data
        )


@for_unit(Access.CHARGE)
def write(request: SignedIn, unit: Unit) -> HttpResponse:
    """Show what a message would do, and send it only if that is what the sender last saw."""
    sender, now, plan = request.viewer.person, timezone.now(), None
    own_units = request.viewer.units(Access.CHARGE)
    form = MessageForm(posted(request), unit, own_units)
    if form.is_valid():
        draft, seen = form.draft(), request.POST.get("send", "")
        sent: list[Plan] = []  # This stays empty if the form was sent twice.

        def send() -> None:
            sent.append(send_message(by=sender, draft=draft, seen=seen))

        if seen and submit(request, send, "Sent.", form=form):
            if not sent:
                return redirect("messages", unit.pk)
            return redirect("message", draft.units[0].pk, sent[0].message.pk)
        plan = _preview(form, Plan(draft, sender, now))
    page = {
        "unit": unit,
        "form": form,
        "plan": plan,
        "recent": recent_messages(unit, own_units, now),
    }
    return render(request, "messages/write.html", page)


def _preview(form: MessageForm, plan: Plan) -> Plan | None:
    try:
        plan.require_sendable()
    except Refusal as refusal:
        if not form.errors:
            form.add_error(None, str(refusal))
        return None
    return plan


@for_unit(Access.CHARGE)
@live
def message(request: SignedIn, unit: Unit, staff_message_id: int) -> TemplateResponse:
    found, now = _message_on(unit, staff_message_id), timezone.now()
    own_ids = [pk for pk in found.unit_ids if request.viewer.has(Access.CHARGE, pk)]
    everyone = receipts(found, own_ids, now)
    page = {
        "unit": unit,
        "sent": found,
        "is_live": found.is_live(now),
        "units": Unit.objects.filter(pk__in=found.unit_ids),
        "can_change": own_ids == found.unit_ids,
        "total": len(everyone),
        "waiting": [receipt for receipt in everyone if not receipt.reader.acknowledged_at],
        "acknowledged": [receipt.reader for receipt in everyone if receipt.reader.acknowledged_at],
    }
    return TemplateResponse(request, "messages/message.html", page)


@for_unit(Access.CHARGE)
@require_POST
def send_reminder(request: SignedIn, unit: Unit, staff_message_id: int) -> HttpResponse:
    found = _message_on(unit, staff_message_id)
    submit(
        request,
        lambda: remind(by=request.viewer.person, message=found),
        lambda count: f"Reminding {count} {pluralize(count, 'person,people')}.",
    )
    return redirect("message", unit.pk, found.pk)


@for_unit(Access.CHARGE)
@require_POST
def withdraw(request: SignedIn, unit: Unit, staff_message_id: int) -> HttpResponse:
    found = _message_on(unit, staff_message_id)
    done = (
        "Withdrawn. We can't recall texts that have gone out, so send a new message to correct it."
    )
    submit(request, lambda: withdraw_message(by=request.viewer.person, message=found), done)
    return redirect("message", unit.pk, found.pk)


@signed_in
@require_POST
def got_it(request: SignedIn, staff_message_id: int) -> HttpResponse:
    reader = request.viewer.person
    if not Reader.objects.filter(person=reader, message=staff_message_id).exists():
        raise Http404
    submit(request, lambda: acknowledge(by=reader, message_ids=[staff_message_id]))
    return redirect("open")


def _message_on(unit: Unit, message_id: int) -> StaffMessage:
    return get_object_or_404(StaffMessage, pk=message_id, unit_ids__contains=[unit.pk])
