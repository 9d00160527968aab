"""This module reads the upload form, and the Publish form of a file or of a draft in the grid."""

from collections.abc import Mapping
from typing import Any, TypedDict

from django import forms
from django.http import QueryDict

from claims.planning.plan import OFFER_OPEN, SKIP_UNINVITED
from claims.roster.models import Upload
from claims.sheets.files.workbook import Sheet, read_file, read_text
from claims.staff.formats.names import tidy
from claims.staff.models import Unit
from claims.staff.refusals import Refusal


class FileForm(forms.Form):
    """This form takes a file or pasted cells. Validating it sets `sheets` and `name`."""

    file = forms.FileField(
        label="Spreadsheet or CSV file",
        required=False,
        widget=forms.FileInput({"accept": ".xlsx,.xlsm,.xls,.ods,.csv,.tsv,.txt"}),
    )
    pasted = forms.CharField(
        label="Or paste its cells, with their headings",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 4, "spellcheck": "false"}),
    )

    def clean(self) -> dict[str, Any]:
        file, pasted = self.cleaned_data.get("file"), self.cleaned_data.get("pasted", "")
        if self.errors:
            return self.cleaned_data
        if bool(file) == bool(pasted.strip()):
            raise forms.ValidationError("Either choose a file or paste cells.")
        try:
            self.sheets: list[Sheet] = read_file(file) if file else read_text(pasted)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        self.name = tidy(file.name) if file else "Pasted cells"
        return self.cleaned_data

    def save(self, unit: Unit) -> Upload:
        return unit.uploads.create(name=self.name, sheets=[sheet.stored() for sheet in self.sheets])


class PublishArguments(TypedDict):
    answers: dict[str, str]
    seen: str


def publish_arguments(fields: QueryDict, answers: Mapping[str, str]) -> PublishArguments:
    """Return the answers so far plus the form's checkboxes, and the preview's fingerprint."""
    checkboxes = {name: fields.get(name, "") for name in (SKIP_UNINVITED, OFFER_OPEN)}
    return {"answers": {**answers, **checkboxes}, "seen": fields.get("seen", "never previewed")}
