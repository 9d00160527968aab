from dataclasses import dataclass
from statistics import quantiles


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    at_most: float
    unit: str = ""

    @property
    def met(self):
        return self.value <= self.at_most

    def as_row(self):
        target, value = (f"{n:,.0f} {self.unit}".strip() for n in (self.at_most, self.value))
        return f"| {self.what} | ≤ {target} | {value}{'' if self.met else ' (missed)'} |"


def p95(values):
    return quantiles(values, n=20, method="inclusive")[-1]
