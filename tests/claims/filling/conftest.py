import csv

import pytest


@pytest.fixture
def by_seniority(floor):
    """Maria, Denise and Linh, most senior first. Grace has no hire date."""
    floor.fill(order="seniority")
    nurses = [floor.maria, floor.denise, floor.linh]
    for nurse, year in zip(nurses, (2001, 2010, 2020), strict=True):
        floor.employ(nurse, f"{year}-05-01")
    return nurses


@pytest.fixture
def record(floor):
    def rows_of(posting, *kinds):
        text = floor.browser(floor.grace).get(f"/postings/{posting.number}/record.csv").text
        rows = list(csv.DictReader(text.splitlines()))
        return [row for row in rows if not kinds or row["what"] in kinds]

    return rows_of


@pytest.fixture
def sam(floor):
    return floor.supervisor()


@pytest.fixture
def east(floor):
    return floor.other_unit


@pytest.fixture
def twins(floor):
    return [floor.vacancy() for _ in range(2)]
