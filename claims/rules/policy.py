"""A policy sets a unit's limits and how strict each rule is. docs/rules.md gives their basis."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from enum import IntEnum
from typing import Any


class Level(IntEnum):
    FINE = 0  # as a setting: the rule is off
    NOTICE = 1
    REVIEW = 2
    NOT_ALLOWED = 3


@dataclass(frozen=True)
class Finding:
    rule: str
    level: Level
    reason: str
    rules_out_parts: bool = False  # true if it applies to every part of the hours too


@dataclass(frozen=True)
class Policy:
    role_cover: Level = Level.REVIEW
    leave: Level = Level.REVIEW
    commitment: Level = Level.REVIEW

    rest: Level = Level.REVIEW
    rest_hours: float = 10
    least_rest_hours: float = 8

    stretch: Level = Level.REVIEW
    stretch_hours: float = 12.5
    most_stretch_hours: float = 16.5

    week: Level = Level.REVIEW
    week_hours: float = 60

    run: Level = Level.NOTICE
    run_days: int = 6
    long_run_days: int = 4
    long_shift_hours: float = 12

    overtime: Level = Level.NOTICE
    overtime_after_hours: float = 40
    daily_overtime_after_hours: float = 0  # 0 turns daily overtime off
    unpaid_break_minutes: int = 0
    break_after_hours: float = 6
    # The local start of any one workweek. A two-week 8/80 period also starts then.
    workweek_starts: str = "2026-01-04T00:00"
    split_nights: bool = False

    short_notice: Level = Level.FINE
    short_notice_hours: float = 4
    review_all: bool = False

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Policy":
        return cls(**{name: _PARSERS[name](value) for name, value in stored.items()})

    @property
    def workweek_origin(self) -> datetime:
        """Return `workweek_starts` as a naive local time."""
        return datetime.fromisoformat(self.workweek_starts)

    def settings(self) -> dict[str, Any]:
        """Return the settings in the form that `of` reads."""
        return {
            name: value.name.lower() if isinstance(value, Level) else value
            for name, value in vars(self).items()
        }


def _parse_level(name: str) -> Level:
    return Level[name.upper()]


_PARSERS: dict[str, Any] = {
    setting.name: _parse_level if setting.type is Level else setting.type
    for setting in fields(Policy)
}
