"""An incentive's amount is only shown and added up. ShiftSwap pays nobody."""

from decimal import Decimal

_SIGNS = {
    **dict.fromkeys(["US", "CA", "AU", "NZ", "PR", "SG"], "$"),
    "GB": "£",
}


def show_amount(amount: Decimal | float, region: str) -> str:
    """Format an amount as $100 or $12.50, with no sign if the region's currency is unknown."""
    return f"{_SIGNS.get(region, '')}{amount:,.2f}".removesuffix(".00")


def show_incentive(label: str, amount: Decimal, region: str) -> str:
    return f"{label} {show_amount(amount, region)}" if amount else ""
