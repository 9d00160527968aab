"""This script reads a workbook from standard input and prints it as lines of JSON.

It prints each sheet, and then the formatting of all the sheets.

It runs as a separate process. One stray cell in a far corner makes the parser ask for gigabytes,
and abort if it cannot have them, which must not take a web server down.
"""

import json
import resource
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from io import BytesIO
from itertools import product
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

MEMORY_LIMIT = 280_000_000
LARGEST_WITH_FORMATTING = 10_000_000  # bytes, unpacked
TOO_LARGE, TOO_LONG = 3, 4  # exit statuses
HALF_A_MINUTE = timedelta(seconds=30)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"

CellPosition = tuple[int, int]
Merge = tuple[CellPosition, CellPosition]
ErrorsAndMerges = tuple[dict[str, dict[CellPosition, str]], dict[str, list[Merge]]]


def main(most_cells: int, most_text: int) -> None:
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    data = sys.stdin.buffer.read()
    workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    errors, merges = errors_and_merges(data)
    sizes = {}
    for metadata in workbook.sheets_metadata:
        if metadata.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(metadata.name)
        sheet_errors = errors.get(metadata.name, {})
        last_row, last_column = map(
            max, zip((0, 0), sheet.end or (0, 0), *sheet_errors, strict=True)
        )
        most_cells -= (last_row + 1) * (last_column + 1)
        if most_cells < 0:
            sys.exit(TOO_LARGE)
        rows = rows_of(sheet, sheet_errors)
        spans = fill_merged(rows, sheet.merged_cell_ranges or merges.get(metadata.name, []))
        most_text -= sum(len(cell) for cells in rows for cell in cells)
        if most_text < 0:
            sys.exit(TOO_LONG)
        hidden = metadata.visible != SheetVisibleEnum.Visible
        print(json.dumps({"name": metadata.name, "hidden": hidden, "rows": rows, **spans}))
        sizes[metadata.name] = last_row + 1, last_column + 1
    print(json.dumps(formatting_by_sheet(data, sizes)))


def formatting_by_sheet(data: bytes, sizes: dict[str, tuple[int, int]]) -> Mapping[str, object]:
    """Return the formatting of each sheet, or nothing if it cannot be read.

    openpyxl refuses some malformed files that calamine reads. The preview then says what was not
    read.
    """
    with suppress(Exception):
        archive = ZipFile(BytesIO(data))
        unpacked = sum(member.file_size for member in archive.infolist())
        if "xl/workbook.xml" in archive.namelist() and unpacked <= LARGEST_WITH_FORMATTING:
            from claims.sheets.files.xlsx_formatting import read_formatting  # slow to import

            return read_formatting(data, sizes)
    return {}


def rows_of(sheet: CalamineSheet, errors: Mapping[CellPosition, str]) -> list[list[str]]:
    rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (row, column), error in errors.items():
        # The error may lie beyond every other cell.
        rows += ([] for _ in range(row + 1 - len(rows)))
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = error
    return rows


def fill_merged(rows: list[list[str]], merges: Iterable[Merge]) -> dict[str, object]:
    """Copy each vertically merged cell into all of its rows, and return the merged ranges."""
    spans, drops = [], []
    for (top, left), (bottom, right) in merges:
        if top < len(rows) and left < len(rows[top]):
            last = min(bottom, len(rows) - 1)
            drops += [(left, top, last)] if last > top else []
            for index in range(top, last + 1):
                rows[index][left] = rows[top][left]
                spans += [(index, left, right)] if right > left else []
    return {"spans": spans, "drops": drops}


def cell_text(value: object) -> str:
    """Return a cell's value as a person would type it.

    Times are rounded to the minute. They are stored as fractions of a day, so 7:00 can come out
    slightly short.
    """
    match value:
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.year <= 1904:
            return cell_text(value.time())
        case datetime():
            return f"{value + HALF_A_MINUTE:%Y-%m-%d %H:%M}"
        case date() if value.year <= 1904:  # one whole day, formatted as a time
            return "24:00"
        case time():
            return f"{datetime.combine(date.min, value) + HALF_A_MINUTE:%H:%M}"
        case timedelta():
            return "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    return str(value)


def errors_and_merges(data: bytes) -> ErrorsAndMerges:
    """Return what calamine omits, by sheet: error cells, and an ods file's merged cells."""
    if not data.startswith(b"PK"):
        return xls_errors(data), {}
    if not is_zipfile(BytesIO(data)):
        return {}, {}
    archive = ZipFile(BytesIO(data))
    if "content.xml" in archive.namelist():
        return ods_errors_and_merges(archive)
    if "xl/workbook.xml" not in archive.namelist():
        return {}, {}
    paths = {
        relationship.get("Id"): relationship.get("Target", "").removeprefix("/xl/")
        for relationship in elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    }
    return {
        sheet.attrib["name"]: dict(xlsx_errors(archive, f"xl/{paths[sheet.get(_RELATION)]}"))
        for sheet in elements(archive, "xl/workbook.xml", "sheet")
        if sheet.get(_RELATION)
    }, {}


def xls_errors(data: bytes) -> dict[str, dict[CellPosition, str]]:
    import xlrd  # Importing xlrd here keeps the other formats from waiting for it.

    options = {"on_demand": True, "ragged_rows": True, "ignore_workbook_corruption": True}
    book, errors = xlrd.open_workbook(file_contents=data, logfile=sys.stderr, **options), {}
    for sheet in book:
        errors[sheet.name] = {
            (row, column): xlrd.error_text_from_code.get(sheet.cell_value(row, column), "#N/A")
            for row in range(sheet.nrows)
            for column, kind in enumerate(sheet.row_types(row))
            if kind == xlrd.XL_CELL_ERROR
        }
        book.unload_sheet(sheet.name)
    return errors


def xlsx_errors(archive: ZipFile, path: str) -> Iterator[tuple[CellPosition, str]]:
    number = 0
    has_errors = path in archive.namelist() and b't="e"' in archive.read(path)
    for row in elements(archive, path, "row") if has_errors else ():
        number, column = int(row.get("r", number + 1)), 0
        for cell in row:
            letters = cell.get("r", "").rstrip("0123456789")[::-1]
            lettered_column = sum(
                (ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters)
            )
            column = lettered_column or column + 1
            if cell.get("t") == "e" and (error := cell.findtext("{*}v")):
                yield (number - 1, column - 1), error


def ods_errors_and_merges(archive: ZipFile) -> ErrorsAndMerges:
    def count(element: Element, name: str) -> int:
        return int(element.get(f"{_ODS}number-{name}", 1))

    all_errors, all_merges = dict[str, dict[CellPosition, str]](), dict[str, list[Merge]]()
    errors, merges, top = dict[CellPosition, str](), list[Merge](), 0
    for row in elements(archive, "content.xml", "table-row", "table"):
        if row.tag == f"{_ODS}table":  # A table element is yielded after its rows.
            name = row.attrib[f"{_ODS}name"]
            all_errors[name], all_merges[name], errors, merges, top = errors, merges, {}, [], 0
            continue
        left, bottom = 0, top + count(row, "rows-repeated")
        for cell in row:
            right = left + count(cell, "columns-repeated")
            down, across = count(cell, "rows-spanned"), count(cell, "columns-spanned")
            if down * across > 1:
                merges.append(((top, left), (top + down - 1, left + across - 1)))
            if cell.get(f"{_CALC}value-type") == "error":
                places = product(range(top, bottom), range(left, right))
                errors |= dict.fromkeys(places, cell.findtext("{*}p") or "#N/A")
            left = right
        top = bottom
    return all_errors, all_merges


def elements(archive: ZipFile, path: str, *names: str) -> Iterator[Element]:
    with archive.open(path) as file:
        for _, element in iterparse(file):
            if element.tag.rpartition("}")[2] in names:
                yield element
                element.clear()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
