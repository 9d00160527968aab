"""A query that is built once gives what the same query gives when it is built afresh."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import Q

from claims.roster.models import Shift
from claims.staff.models import Person
from notifications.built_once import built_once
from tests.support.floor import MON, SAT, TUE, WED


def shifts_of(people, start, *, with_vacancies):
    theirs = Q(holder__in=people) | (Q(holder=None) if with_vacancies else Q(pk__in=[]))
    found = Shift.objects.during(start, start + timedelta(days=3)).filter(theirs)
    return found.select_related("holder", "role").order_by("starts_at", "pk")


@pytest.mark.parametrize("with_vacancies", [False, True])
def test_it_follows_its_arguments_from_call_to_call(floor, with_vacancies):
    people = [floor.maria, floor.denise, floor.linh, floor.grace, floor.pat]
    for person in people:
        for day in [MON, WED, SAT]:
            floor.shift(person, day)
    floor.vacancy(WED)
    kept, answers = built_once(shifts_of), set()

    for count in range(len(people) + 1):
        for start in [floor.at(MON, "12:00"), floor.at(TUE, "12:00")]:
            ids = {one.pk for one in people[:count]}
            found = kept(ids, start, with_vacancies=with_vacancies)
            afresh = shifts_of(ids, start, with_vacancies=with_vacancies)
            assert [(one, one.holder, one.starts_at) for one in found] == [
                (one, one.holder, one.starts_at) for one in afresh
            ]
            answers.add(tuple(found))

    assert len(answers) == 11


def test_it_is_built_and_planned_once_and_reads_new_rows(floor, django_assert_num_queries):
    builds = []

    @built_once
    def named(name):
        builds.append(name)
        return Person.objects.filter(name=name).exclude(name__contains="%s $1").values_list("pk")

    assert named("Nobody Yet") == []
    hired = floor.hire("Nobody Yet")
    with django_assert_num_queries(1):
        assert named("Nobody Yet") == [(hired.pk,)]
    assert named("x' OR 'x' = 'x") == []
    assert len(builds) == 1
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_prepared_statements WHERE strpos(statement, '%s $1') > 0")
        assert cursor.rowcount == 1


def test_it_takes_more_values_than_a_prepared_statement_can(floor):
    shift, everyone = floor.shift(floor.maria, TUE), {floor.maria.pk, *range(10**6, 10**6 + 70_000)}

    assert built_once(shifts_of)(everyone, floor.at(MON, "12:00"), with_vacancies=False) == [shift]
