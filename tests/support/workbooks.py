"""Small workbooks, written by the libraries that other programs use."""

from datetime import date, datetime, time, timedelta
from io import BytesIO

import openpyxl
import xlwt
from odf import opendocument, table, text
from openpyxl.styles import Font, PatternFill
from xlsxwriter import Workbook

from claims.sheets.files.workbook import read_file

FORMATS = {date: "m/d/yy", time: "h:mm", timedelta: "h:mm", datetime: "m/d/yy h:mm"}
ERRORS = ["#N/A", "#REF!"]
CALC = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"


def xlsx(rows=None, *, merged=(), hidden=(), **sheets):
    out = BytesIO()
    with Workbook(out, {"in_memory": True}) as workbook:
        formats = {
            kind: workbook.add_format({"num_format": pattern}) for kind, pattern in FORMATS.items()
        }
        for name, its_rows in (sheets or {"Sheet1": rows}).items():
            sheet = workbook.add_worksheet(name)
            if name in hidden:
                sheet.hide()
            for area in merged:
                sheet.merge_range(area, "")
            for row, column, value in cells(its_rows):
                if value in ERRORS:
                    sheet.write_formula(row, column, "=NA()", None, value)
                else:
                    sheet.write(row, column, value, formats.get(type(value)))
    return out.getvalue()


def formatted(rows, *, struck=(), colors=None, hidden=()):
    """Cells go by their addresses. `hidden` has row numbers and column letters."""
    out, workbook = BytesIO(), openpyxl.Workbook()
    sheet = workbook.active
    for cells in rows:
        sheet.append([None if cell == "" else cell for cell in cells])
    for address in struck:
        sheet[address].font = Font(strike=True)
    for address, color in (colors or {}).items():
        sheet[address].fill = PatternFill("solid", fgColor=color)
    for place in hidden:
        sizes = sheet.row_dimensions if isinstance(place, int) else sheet.column_dimensions
        sizes[place].hidden = True
    workbook.save(out)
    return out.getvalue()


def xls(rows):
    out, workbook = BytesIO(), xlwt.Workbook()
    sheet = workbook.add_sheet("Sheet1")
    for row, column, value in cells(rows):
        if value in ERRORS:
            sheet.row(row).set_cell_error(column, value.replace("#N/A", "#N/A!"))  # xlwt's spelling
        else:
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=FORMATS.get(type(value))))
    workbook.save(out)
    return out.getvalue()


def ods(rows, *, spanning=()):
    """`spanning` gives some values the number of columns that they are merged over."""
    out, document = BytesIO(), opendocument.OpenDocumentSpreadsheet()
    document.spreadsheet.addElement(sheet := table.Table(name="Sheet1"))
    for values in rows:
        sheet.addElement(row := table.TableRow())
        for value in values:
            if isinstance(value, date):
                cell = table.TableCell(valuetype="date", datevalue=value.isoformat())
            elif isinstance(value, time):
                cell = table.TableCell(valuetype="time", timevalue=f"PT{value:%HH%MM}00S")
            elif value in ERRORS:  # as LibreOffice saves one
                cell = table.TableCell(valuetype="string", stringvalue="", formula="of:=NA()")
                cell.attributes[CALC, "value-type"] = "error"
                cell.get_nsprefix(CALC)
            else:
                cell = table.TableCell(valuetype="string")
            if value in spanning:
                cell.setAttribute("numbercolumnsspanned", spanning[value])
            cell.addElement(text.P(text=str(value)))
            row.addElement(cell)
    document.save(out)
    return out.getvalue()


def cells(rows):
    for row, values in enumerate(rows):
        yield from ((row, column, value) for column, value in enumerate(values) if value != "")


def opened(data):
    return read_file(BytesIO(data))
