from dataclasses import dataclass
from statistics import quantiles


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    at_most: float | None = None
    unit: str = ""

    @property
    def met(self):
        return self.at_most is None or self.value <= self.at_most

    def as_row(self):
        target = "" if self.at_most is None else f"≤ {self._show(self.at_most)}"
        value = self._show(self.value) + ("" if self.met else " (missed)")
        return f"| {self.what} | {target} | {value} |"

    def _show(self, number):
        return f"{number:,.{2 if self.unit == '×' else 0}f} {self.unit}".strip()


def p95(values):
    return quantiles(values, n=20, method="inclusive")[-1]
