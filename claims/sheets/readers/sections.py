"""This module tracks the section headings that each row of a grid falls under."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from claims.sheets.cells.bands import names_time_of_day
from claims.staff.formats.names import role_key

USUAL_ROLES = ["RN", "LPN", "LVN", "CNA", "PCT", "HCA"]


def role_in(heading: str, roles: Collection[str]) -> str:
    """Return the longest role that a heading names, as “RNs on nights” names RN."""
    words = [role_key(word) for word in re.findall(r"[\w.]+", heading)][:20]
    phrases = {
        "".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, start + 5)
    }
    named = [role for role in roles if {role_key(role), f"{role_key(role)}s"} & phrases]
    return max(named, key=len, default="")


@dataclass
class Sections:
    """This class tracks the current headings while a grid is read from top to bottom.

    Roles and other headings nest in either order, so neither kind simply ends the other.
    """

    roles: Collection[str]
    bands: list[str] = field(default_factory=list)  # the outermost first
    role: str = ""
    last_heading: str = ""
    _role_is_inner: bool = False
    _pending_headings: list[str] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return " ".join([*self.bands, self.role]).strip()

    def pass_heading(self, heading: str) -> None:
        self.last_heading = heading.replace("\n", " ")
        self._pending_headings.append(self.last_heading)

    def settle(self) -> None:
        """Apply together all the headings that have been passed since the last entry."""
        headings, self._pending_headings = self._pending_headings, []
        roles = [heading for heading in headings if self.is_a_role(heading)]
        if others := [heading for heading in headings if heading not in roles]:
            outer, ended = self.bands[: -len(others)], self.bands[-len(others) :]
            # Only a heading such as DAYS can end NIGHTS.
            bands = [*outer, *filter(names_time_of_day, ended), *others]
            timed = [band for band in bands if names_time_of_day(band)]
            self.bands = [band for band in bands if band not in timed[:-1]][-3:]
            if self._role_is_inner or any(role_in(heading, self.roles) for heading in others):
                self.role = ""
        if roles:
            self.role = roles[-1]
            self._role_is_inner = headings[0] not in roles if others else self._role_is_inner

    def is_a_role(self, heading: str) -> bool:
        key = role_key(heading.rstrip(":"))
        return any(key in {role_key(role), f"{role_key(role)}s"} for role in self.roles)
