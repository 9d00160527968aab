"""This module reads the formatting of an xlsx file, in the process that unpacks a workbook."""

from colorsys import hls_to_rgb, rgb_to_hls
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import fromstring

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.styles.colors import COLOR_INDEX, Color
from openpyxl.worksheet.worksheet import Worksheet

WHITE = "FFFFFF"
_THEME_ORDER = ["lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7))]


def read_formatting(data: bytes, sizes: dict[str, tuple[int, int]]) -> dict[str, dict[str, Any]]:
    """Return the formatting fields of each `Sheet`, by sheet name.

    `sizes` gives the number of rows and columns that each sheet's values span.
    """
    workbook = load_workbook(BytesIO(data), data_only=True, rich_text=True, keep_links=False)
    theme = _theme_colors(workbook.loaded_theme)
    return {name: _formatting_of(workbook[name], *size, theme) for name, size in sizes.items()}


def _formatting_of(sheet: Worksheet, height: int, width: int, theme: list[str]) -> dict[str, Any]:
    # A cell that is merged downward is read in each of its rows.
    last_rows = {(area.min_row, area.min_col): area.max_row for area in sheet.merged_cells.ranges}
    struck, fills = [], []
    for cells in sheet.iter_rows(max_row=height, max_col=width):
        for cell in (cell for cell in cells if cell.has_style or cell.value):
            top, left = cell.row or 1, cell.column or 1
            rows = range(top - 1, min(last_rows.get((top, left), top), height))
            if (color := _fill_color(cell.fill, theme)) != WHITE:
                fills += [(row, left - 1, color) for row in rows]
            if (rest := _unstruck_text(cell.value, bool(cell.font.strike))) is not None:
                struck += [(row, left - 1, rest) for row in rows]
    return {
        "formatting_is_read": True,
        "struck": struck,
        "fills": fills,
        "hidden_rows": [
            number - 1
            for number, row in sheet.row_dimensions.items()
            if row.hidden and number <= height
        ],
        "hidden_columns": [
            index
            for group in sheet.column_dimensions.values()
            if group.hidden and group.min and group.max
            for index in range(group.min - 1, min(group.max, width))
        ],
    }


def _unstruck_text(value: object, is_struck: bool) -> str | None:
    """Return what is not struck through, or None if nothing in the cell is."""
    runs = [
        (str(run), bool(run.font.strike) if isinstance(run, TextBlock) else is_struck)
        for run in (value if isinstance(value, CellRichText) else ["" if value is None else value])
    ]
    if not any(struck and text.strip() for text, struck in runs):
        return None
    return "".join(text for text, struck in runs if not struck)


def _fill_color(fill: Any, theme: list[str]) -> str:
    if fill.tagname == "gradientFill":
        return next((_hex(stop.color, theme) for stop in reversed(fill.stop)), WHITE)
    return _hex(fill.fgColor, theme) if fill.patternType else WHITE


def _hex(color: Color, theme: list[str]) -> str:
    palette = theme if color.type == "theme" else COLOR_INDEX
    if isinstance(color.value, str):
        rgb = color.value
    else:  # The index after the palette's last is the system's black, and the next is its white.
        rgb = [*palette, "000000", WHITE][min(color.value, len(palette) + 1)]
    hue, light, saturation = rgb_to_hls(*(part / 255 for part in bytes.fromhex(rgb[-6:])))
    light += color.tint * (light if color.tint < 0 else 1 - light)
    return bytes(round(255 * part) for part in hls_to_rgb(hue, light, saturation)).hex().upper()


def _theme_colors(xml: bytes | None) -> list[str]:
    if not xml:
        return [WHITE]
    scheme = fromstring(xml)
    colors = (scheme.findall(f".//{{*}}clrScheme/{{*}}{name}/*")[0] for name in _THEME_ORDER)
    return [color.get("lastClr") or color.attrib["val"] for color in colors]
