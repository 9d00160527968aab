"""A workbook in on standard input, its sheets and then their formatting out as lines of JSON.

This runs as a process of its own. One stray cell in a far corner makes the parser ask for
gigabytes, and abort if it cannot have them, which must not take a web server down with it.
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

MEMORY = 280_000_000
LARGEST_WITH_FORMATTING = 10_000_000  # bytes, unpacked
TOO_LARGE, TOO_LONG = 3, 4  # exit statuses
HALF_A_MINUTE = timedelta(seconds=30)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"

Place = tuple[int, int]
Merge = tuple[Place, Place]
Dropped = tuple[dict[str, dict[Place, str]], dict[str, list[Merge]]]


def main(most_cells: int, most_text: int) -> None:
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    data = sys.stdin.buffer.read()
    workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    errors, merges = what_calamine_drops(data)
    sizes = {}
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        its_errors = errors.get(about.name, {})
        last_row, last_column = map(max, zip((0, 0), sheet.end or (0, 0), *its_errors, strict=True))
        most_cells -= (last_row + 1) * (last_column + 1)
        if most_cells < 0:
            sys.exit(TOO_LARGE)
        rows = rows_of(sheet, its_errors)
        spans = fill_merged(rows, sheet.merged_cell_ranges or merges.get(about.name, []))
        most_text -= sum(len(cell) for cells in rows for cell in cells)
        if most_text < 0:
            sys.exit(TOO_LONG)
        hidden = about.visible != SheetVisibleEnum.Visible
        print(json.dumps({"name": about.name, "hidden": hidden, "rows": rows, **spans}))
        sizes[about.name] = last_row + 1, last_column + 1
    print(json.dumps(formatting_by_sheet(data, sizes)))


def formatting_by_sheet(data: bytes, sizes: dict[str, tuple[int, int]]) -> Mapping[str, object]:
    """openpyxl refuses careless files that calamine reads. The preview then says what is unread."""
    with suppress(Exception):
        archive = ZipFile(BytesIO(data))
        unpacked = sum(member.file_size for member in archive.infolist())
        if "xl/workbook.xml" in archive.namelist() and unpacked <= LARGEST_WITH_FORMATTING:
            from claims.sheets.files.xlsx_formatting import read_formatting  # slow to import

            return read_formatting(data, sizes)
    return {}


def rows_of(sheet: CalamineSheet, errors: Mapping[Place, str]) -> list[list[str]]:
    rows = [list(map(as_typed, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (row, column), error in errors.items():
        rows += ([] for _ in range(row + 1 - len(rows)))  # it may lie beyond every other cell
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = error
    return rows


def fill_merged(rows: list[list[str]], merges: Iterable[Merge]) -> dict[str, object]:
    """A cell that is merged downwards is copied into each of its rows."""
    spans, drops = [], []
    for (top, left), (bottom, right) in merges:
        if top < len(rows) and left < len(rows[top]):
            last = min(bottom, len(rows) - 1)
            drops += [(left, top, last)] if last > top else []
            for index in range(top, last + 1):
                rows[index][left] = rows[top][left]
                spans += [(index, left, right)] if right > left else []
    return {"spans": spans, "drops": drops}


def as_typed(value: object) -> str:
    """Times are kept as fractions of a day, so 7:00 can come out a hair short."""
    match value:
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.year <= 1904:
            return as_typed(value.time())
        case datetime():
            return f"{value + HALF_A_MINUTE:%Y-%m-%d %H:%M}"
        case date() if value.year <= 1904:  # one whole day, formatted as a time
            return "24:00"
        case time():
            return f"{datetime.combine(date.min, value) + HALF_A_MINUTE:%H:%M}"
        case timedelta():
            return "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    return str(value)


def what_calamine_drops(data: bytes) -> Dropped:
    """By sheet: the cells that show an error, and an ods's merged cells."""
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
        one.get("Id"): one.get("Target", "").removeprefix("/xl/")
        for one in elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    }
    return {
        one.attrib["name"]: dict(xlsx_errors(archive, f"xl/{paths[one.get(_RELATION)]}"))
        for one in elements(archive, "xl/workbook.xml", "sheet")
        if one.get(_RELATION)
    }, {}


def xls_errors(data: bytes) -> dict[str, dict[Place, str]]:
    import xlrd  # only here, so that the other formats do not wait for it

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


def xlsx_errors(archive: ZipFile, path: str) -> Iterator[tuple[Place, str]]:
    number = 0
    has_any = path in archive.namelist() and b't="e"' in archive.read(path)
    for row in elements(archive, path, "row") if has_any else ():
        number, column = int(row.get("r", number + 1)), 0
        for cell in row:
            letters = cell.get("r", "").rstrip("0123456789")[::-1]
            named = sum((ord(one) - ord("A") + 1) * 26**n for n, one in enumerate(letters))
            column = named or column + 1
            if cell.get("t") == "e" and (error := cell.findtext("{*}v")):
                yield (number - 1, column - 1), error


def ods_errors_and_merges(archive: ZipFile) -> Dropped:
    def count(element: Element, name: str) -> int:
        return int(element.get(f"{_ODS}number-{name}", 1))

    all_errors, all_merges = dict[str, dict[Place, str]](), dict[str, list[Merge]]()
    errors, merges, top = dict[Place, str](), list[Merge](), 0
    for row in elements(archive, "content.xml", "table-row", "table"):
        if row.tag == f"{_ODS}table":  # it comes after its rows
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
