"""These forms, fields and parsers handle a shift's date, hours and other details."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, cast

from django import forms
from django.http import Http404, QueryDict
from django.template.defaultfilters import pluralize
from django.utils import timezone

from claims.planning.grid.letters import usual_hours
from claims.records.placement import Part
from claims.roster.models import Shift
from claims.roster.parts import HOUR, parts_of, remaining_hours
from claims.rules.kinds import FLOOR, kind_choices
from claims.rules.needs import length_of
from claims.sheets.cells.dates import YEARS
from claims.staff.formats.local_time import Hours, Span, hours
from claims.staff.formats.names import REASON_LENGTH
from claims.staff.models import Unit
from claims.staff.qualifications import qualifications_of
from claims.swaps.checks import CHANGED_MEANWHILE
from claims.swaps.models import NOTE_LENGTH
from shiftswap.web.fields import ClockField, DayField, ToggleMany, Toggles

CHOOSE, OTHER_HOURS = "Choose…", "other"
BLOCK = timedelta(hours=4)  # Shifts are usually split into blocks of this length.
DAY = timedelta(days=1)


class NearDayField(DayField):
    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value and value.year not in YEARS:
            raise forms.ValidationError("Check the year.")


class TimesForm(forms.Form):
    """This form takes a start and an end, or one of the unit's usual shifts."""

    start = ClockField(label="Starts", required=False)
    end = ClockField(
        label="Ends",
        required=False,
        help_text="An end time before the start time means the next day.",
    )

    def __init__(self, data: Any = None, **options: Any) -> None:
        if data and (usual := re.fullmatch(r"(\d\d:\d\d)-(\d\d:\d\d)", data.get("usual", ""))):
            data = data.copy()
            data["start"], data["end"] = usual.groups()
            data[f"sure-{usual[0].replace(':', '')}"] = "on"
        super().__init__(data, **options)

    def offer_usual_shifts(self, unit: Unit) -> None:
        """Show the usual shifts as buttons. The times are then asked for only under Other."""
        field = forms.CharField(label="Shift", required=False, widget=Toggles)
        field.widget.choices = [*usual_shifts(unit), (OTHER_HOURS, "Other hours")]
        field.widget.attrs["required"] = True
        self.fields["usual"] = field
        names = [name for name in self.fields if name != "usual"]
        names.insert(names.index("start"), "usual")
        self.order_fields(names)

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        typed.pop("usual", None)
        for name in ("start", "end"):
            if name not in self.errors and typed[name] is None:
                self.add_error(name, f"Enter the {name} time.")
        return typed


class HoursForm(TimesForm):
    day = NearDayField(label="Date")

    field_order: Iterable[str] | None = ("day",)

    def clean(self) -> dict[str, Any]:
        typed = super().clean()
        if "start" in typed and "end" in typed:
            self._confirm_unusual_length(typed["start"], typed["end"])
        return typed

    def _confirm_unusual_length(self, start: time, end: time) -> None:
        length = length_of(start, end)
        if HOUR <= length < DAY:
            return
        # The checkbox's name includes the times, so that checking it confirms no other times.
        name, lasts = f"sure-{start:%H%M}-{end:%H%M}", _length_in_words(length)
        self.fields[name] = forms.BooleanField(label=f"Yes, it lasts {lasts}", required=False)
        if name not in self.data:
            self.add_error(
                None,
                f"That shift would last {lasts}. Correct the times, or check the box to confirm.",
            )


def usual_shifts(unit: Unit) -> list[tuple[str, str]]:
    """Return a form value and a label, such as Day 7a–7p, for each of the unit's usual shifts."""
    times = unit.clock.time_of_day
    return [
        (
            f"{start:%H:%M}-{end:%H:%M}",
            f"{Part.at(start.hour).name.title()} {times(start)}–{times(end)}",
        )
        for start, end in usual_hours(unit, timezone.now())
    ]


def _length_in_words(length: timedelta) -> str:
    minutes = length // timedelta(minutes=1)
    return "24 hours" if length == DAY else f"{minutes} minute{pluralize(minutes)}"


def initial_hours(shift: Shift) -> dict[str, object]:
    """Return the initial values for a form that changes the shift's times."""
    start, end = (shift.unit.clock.local(moment) for moment in (shift.starts_at, shift.ends_at))
    return {"day": start.date(), "start": start.time(), "end": end.time(), "seen": shift.state}


def refresh_seen_state(form: forms.Form, shift: Shift) -> None:
    """Update a form's `seen` value to the shift's current state, and warn if it has changed.

    A form that is rendered again shows the shift as it is now, and must act on that state.
    """
    if form.data.get("seen", shift.state) not in {shift.state, ""}:
        if not form.non_field_errors():
            form.add_error(None, CHANGED_MEANWHILE)
        data = cast(QueryDict, form.data).copy()
        data["seen"] = shift.state
        form.data = data


def note_field() -> forms.CharField:
    help_text = "Everyone on the unit can read it."
    return forms.CharField(
        label="Note (optional)", max_length=NOTE_LENGTH, required=False, help_text=help_text
    )


class KindField(forms.ChoiceField):
    widget = Toggles

    def __init__(self) -> None:
        message = "“%(value)s” is not a kind of shift."
        super().__init__(
            choices=kind_choices(),
            initial=FLOOR,
            required=False,
            error_messages={"invalid_choice": message},
        )

    def clean(self, value: Any) -> str:
        return super().clean(value) or FLOOR


def reason_field() -> forms.CharField:
    help_text = "Only needed to override a warning. Only charge nurses and schedulers see it."
    return forms.CharField(
        label="Reason", max_length=REASON_LENGTH, required=False, help_text=help_text
    )


class PostingForm(HoursForm):
    note = note_field()


def span_value(span: Hours) -> str:
    return f"{span.starts_at.timestamp():.0f}-{span.ends_at.timestamp():.0f}"


def parse_span(typed: str) -> Span | None:
    found = re.fullmatch(r"([0-9]{10})-([0-9]{10})", typed)
    span = found and Span(
        *(datetime.fromtimestamp(int(timestamp), UTC) for timestamp in found.groups())
    )
    return span or None


class PartChoices(forms.RadioSelect):
    """This widget shows the likely choices, and folds each named group of other choices away."""

    template_name = "forms/parts.html"


class PartField(forms.ChoiceField):
    """This field offers the first or last hours of a shift.

    It cleans to a Span, or to None for the whole shift.
    """

    widget = PartChoices

    def __init__(
        self, shift: Shift, *, from_now: bool = False, also: Span | None = None, **options: Any
    ) -> None:
        now = timezone.now()
        is_under_way = shift.starts_at < now < shift.ends_at
        first, last = parts_of(shift, shift, now if is_under_way else None)
        self.needs_a_part = False
        if is_under_way and shift.holder_id and not from_now:
            first = []  # A nurse cannot post hours that have already begun.
            self.needs_a_part = bool(last)
        is_extra = also and also not in [*first, *last] and also.starts_at < also.ends_at > now
        extra_parts = [also] if also and is_extra and Span.of(shift).covers(also) else []
        self.parts = {span_value(part): part for part in [*extra_parts, *first, *last]}

        def choices(parts: list[Span]) -> list[tuple[str, str]]:
            shown = {part: remaining_hours(part, now) if is_under_way else part for part in parts}
            return [
                (
                    span_value(part),
                    f"{shift.unit.clock.span(*remaining)} · {hours(remaining.length)}",
                )
                for part, remaining in shown.items()
            ]

        blocks = [part for part in [*first, *last] if _is_cut_at_a_block(part, shift)]
        others = [part for part in [*first, *last] if part not in blocks and part != also]
        suggested = [part for part in self.parts.values() if part == also and part not in blocks]
        choosable: list[tuple[str, Any]] = [*choices([*suggested, *blocks])]
        if not self.needs_a_part:
            choosable.insert(
                0, ("", "The rest of the shift" if is_under_way else "The whole shift")
            )
        if others:
            choosable += [("Other hours", choices(others))] if choosable else choices(others)
        options.setdefault("initial", "")
        super().__init__(choices=choosable, required=False, **options)

    def clean(self, value: Any) -> Span | None:
        if self.needs_a_part and not value:
            raise forms.ValidationError("This shift has started, so choose which hours to post.")
        return self.parts.get(super().clean(value))


def _is_cut_at_a_block(part: Span, shift: Shift) -> bool:
    """Return whether the part is cut 4 or 8 hours into the shift, with a block left after it."""
    cut = part.ends_at if part.starts_at == shift.starts_at else part.starts_at
    return cut - shift.starts_at in {BLOCK, 2 * BLOCK} and shift.ends_at - cut >= BLOCK - HOUR


def qualifications_field(unit: Unit, label: str, help_text: str = "") -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label,
        help_text=help_text,
        choices=[(name, name) for name in qualifications_of(unit)],
        required=False,
        widget=ToggleMany,
    )


def parse_iso_date(typed: str) -> date | None:
    with suppress(ValueError):
        if (parsed := date.fromisoformat(typed)).year in YEARS:
            return parsed
    return None


def date_or_404(iso_date: str) -> date:
    if not (found := parse_iso_date(iso_date)):
        raise Http404
    return found
