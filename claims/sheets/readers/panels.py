"""This module groups a grid's columns into tables and days.

Tables may be side by side, and a day may have several columns.
"""

from dataclasses import dataclass, field

from claims.sheets.layout.model import DAY_COLUMNS, NAME_COLUMNS, ColumnKind, Layout


@dataclass
class Slot:
    """A slot is a column of shifts, with any columns beside it that add details."""

    column: int
    day: int  # the column that has its date
    beside: list[int] = field(default_factory=list)


@dataclass
class Panel:
    """A panel is one table: the columns that say who works, and the slots of its days."""

    identity: dict[int, ColumnKind] = field(default_factory=dict)
    slots: list[Slot] = field(default_factory=list)

    @property
    def days(self) -> list[int]:
        return [slot.column for slot in self.slots if slot.column == slot.day]

    @property
    def columns(self) -> range:
        used = [*self.identity, *(slot.column for slot in self.slots)]
        return range(min(used), max(used) + 1)

    @property
    def has_names(self) -> bool:
        return bool(NAME_COLUMNS & {*self.identity.values()})


def panels_of(layout: Layout) -> list[Panel]:
    """Split a layout into tables. Names that appear again between the days begin a new table."""
    panels, between = [Panel()], Panel()
    last_name = max(layout.columns_that_are(*NAME_COLUMNS), default=0)
    for column, kind in sorted(layout.columns.items()):
        panel = panels[-1]
        if kind not in DAY_COLUMNS:
            between.identity[column] = kind
        elif kind == ColumnKind.DAY:
            if between.has_names and panel.slots and panel.has_names:
                panels.append(between)
            else:
                panel.identity |= between.identity
                # In this sheet, the names follow their days.
                if between.has_names and panel.slots and last_name > column:
                    panels.append(Panel())
            panels[-1].slots.append(Slot(column, column))
            between = Panel()
        elif panel.slots and kind == ColumnKind.SAME_DAY:
            panel.slots.append(Slot(column, panel.slots[-1].day))
        elif panel.slots:
            panel.slots[-1].beside.append(column)
    panels[-1].identity |= between.identity
    return [panel for panel in panels if panel.slots]
