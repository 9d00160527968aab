"""Checks a refusal by its code and its facts, so that its sentence can be reworded."""

import re
from contextlib import contextmanager, nullcontext

import pytest
from django.core.management import CommandError
from django.db import connection

from claims.staff.refusals import AlreadyDone, Code, NotYours, Refusal

# Pages tell these two apart by their class, so the code alone is not enough.
CLASSES = {Code.NOT_YOURS: NotYours, Code.ALREADY_DONE: AlreadyDone}


@contextmanager
def refused(code, *, naming=(), saying="", by_command=False, database=True):
    """Asserts that the block is refused with this code and leaves every table as it was.

    `naming` is a fact, or a list of facts, that any wording must carry: a name, date, row, flag
    or limit. `saying` is wording, for a cause that no fact identifies. Give it the source's
    constant if there is one. Otherwise, no other test may match the same sentence.

    A command reports its refusal as a CommandError, which `by_command` expects. A test with no
    database passes `database=False`.
    """
    expected = CommandError if by_command else CLASSES.get(code, Refusal)
    with nothing_changes() if database else nullcontext(), pytest.raises(expected) as raised:
        yield raised
    sentence = str(raised.value)
    refusal = raised.value.__context__ if by_command else raised.value
    assert isinstance(refusal, Refusal), f"The command failed without a refusal: {sentence}"
    assert refusal.code == code, f"Expected {code.name}, got {refusal.code.name}: {sentence}"
    assert saying in sentence, f"{saying!r} is not in: {sentence}"
    assert_names(sentence, naming)


def assert_names(sentence, facts):
    """Facts match whole words in any case, so "row 4" matches "Row 4" but not "Row 40"."""
    for fact in [facts] if isinstance(facts, str) else facts:
        whole_words = rf"(?!\B\w){re.escape(fact)}(?<!\w\B)"
        assert re.search(whole_words, sentence, re.IGNORECASE), f"{fact!r} is not in: {sentence}"


def assert_rows_name(lines, facts_by_row):
    """Asserts that there is one line for each row, in order, and that it names the row's facts."""
    for line, (row, facts) in zip(lines, facts_by_row.items(), strict=True):
        assert_names(line, [f"row {row}", *facts])


@contextmanager
def nothing_changes():
    before = _all_rows()
    yield
    changed = sorted({table for table, _ in before ^ _all_rows()})
    assert not changed, f"A refusal changed {', '.join(changed)}"


def _all_rows():
    selects = [
        f"SELECT '{table}', stored::text FROM \"{table}\" stored"
        for table in connection.introspection.table_names()
    ]
    with connection.cursor() as cursor:
        cursor.execute(" UNION ALL ".join(selects))
        return set(cursor.fetchall())
