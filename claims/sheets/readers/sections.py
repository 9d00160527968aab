"""The headings that a row of a grid stands under."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from claims.sheets.cells.bands import says_when
from claims.staff.formats.names import role_key

USUAL_ROLES = ["RN", "LPN", "LVN", "CNA", "PCT", "HCA"]


def role_in(heading: str, roles: Collection[str]) -> str:
    """The longest that it names, as “RNs on nights” names RN."""
    words = [role_key(word) for word in re.findall(r"[\w.]+", heading)][:20]
    phrases = {"".join(words[a:b]) for a in range(len(words)) for b in range(a + 1, a + 5)}
    named = [role for role in roles if {role_key(role), f"{role_key(role)}s"} & phrases]
    return max(named, key=len, default="")


@dataclass
class Sections:
    """Roles and other headings nest, in either order, so neither kind simply ends the other."""

    roles: Collection[str]
    bands: list[str] = field(default_factory=list)  # the outermost first
    role: str = ""
    last_heading: str = ""
    _role_is_inner: bool = False
    _passed: list[str] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return " ".join([*self.bands, self.role]).strip()

    def pass_heading(self, heading: str) -> None:
        self.last_heading = heading.replace("\n", " ")
        self._passed.append(self.last_heading)

    def settle(self) -> None:
        """Applies the headings passed since the last entry, taking them together."""
        headings, self._passed = self._passed, []
        roles = [one for one in headings if self.is_a_role(one)]
        if others := [one for one in headings if one not in roles]:
            outer, ended = self.bands[: -len(others)], self.bands[-len(others) :]
            bands = [*outer, *filter(says_when, ended), *others]  # only DAYS can end NIGHTS
            timed = [one for one in bands if says_when(one)]
            self.bands = [one for one in bands if one not in timed[:-1]][-3:]
            if self._role_is_inner or any(role_in(one, self.roles) for one in others):
                self.role = ""
        if roles:
            self.role = roles[-1]
            self._role_is_inner = headings[0] not in roles if others else self._role_is_inner

    def is_a_role(self, heading: str) -> bool:
        key = role_key(heading.rstrip(":"))
        return any(key in {role_key(role), f"{role_key(role)}s"} for role in self.roles)
