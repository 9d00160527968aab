"""This module builds a sample workbook in which some facts appear only as formatting."""

from datetime import date, timedelta
from io import BytesIO

from xlsxwriter import Workbook

ROWS = [
    ["Maria Lopez", 0.9, "D", "D", "", "", "D"],
    ["Denise Carter", 0.9, "", "", "D", "D", ""],
    ["Linh Nguyễn", 0.6, "N", "", "", "N", "N"],
    ["Former Traveler", 1, "D", "", "D", "", ""],
    [],
    ["Key: D = 7a-7p  N = 7p-7a"],
]


def formatted_workbook(first: date) -> BytesIO:
    out = BytesIO()
    with Workbook(out, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Extra cover")
        days = [str(first + timedelta(days=offset)) for offset in range(5)]
        for number, cells in enumerate([["Name", "FTE", *days], *ROWS]):
            sheet.write_row(number, 0, cells)
        sheet.write("D2", "D", workbook.add_format({"font_strikeout": True}))
        sheet.write_blank("C3", None, workbook.add_format({"bg_color": "#FFEB66"}))
        sheet.set_row(4, options={"hidden": True})
    out.seek(0)
    return out
