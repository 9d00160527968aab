from typing import Any

from django import forms

from claims.sheets.files.workbook import Sheet, read_file, read_text
from claims.staff.formats.names import tidy
from claims.staff.refusals import Refusal


class FileForm(forms.Form):
    """Cleans to `sheets`."""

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
            raise forms.ValidationError("Choose a file or paste cells: one of the two.")
        try:
            self.sheets: list[Sheet] = read_file(file) if file else read_text(pasted)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        self.name = tidy(file.name) if file else "Pasted cells"
        return self.cleaned_data
