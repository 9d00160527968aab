"""An incentive's amount is only shown and added up. ShiftSwap pays nobody."""

from decimal import Decimal

_SIGNS = {
    **dict.fromkeys(["US", "CA", "AU", "NZ", "PR", "SG"], "$"),
    "GB": "£",
}


def show_amount(amount: Decimal | float, region: str) -> str:
    """$100, or $12.50. In a country whose sign is not known here, just the figure."""
    return f"{_SIGNS.get(region, '')}{amount:,.2f}".removesuffix(".00")


def show_incentive(label: str, amount: Decimal, region: str) -> str:
    return f"{label} {show_amount(amount, region)}" if amount else ""
