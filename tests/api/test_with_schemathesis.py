from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from claims.hospital.tokens import make_token
from claims.staff.changes import OPERATOR
from tests.support.floor import THU


def test_schemathesis_finds_no_fault(floor, wsgi_app):
    import schemathesis  # slow to load
    from schemathesis.specs.openapi.checks import positive_data_acceptance

    floor.claim(floor.denise, floor.post(floor.maria))
    floor.vacancy(THU)
    token = make_token(by=OPERATOR, name="Fuzz", can_write=True)
    headers = {"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"}
    real = {"unit_id": floor.unit.pk, "change_id": floor.unit.revisions.last().pk}
    schema, answered = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", wsgi_app), set()
    schema.config.generation.update(with_security_parameters=False)  # every call has our token
    operations = [result.ok() for result in schema.get_all_operations()]

    for operation in operations:
        for mode in schemathesis.GenerationMode:

            @settings(max_examples=15, phases=[Phase.generate])
            @given(operation.as_strategy(mode), st.booleans())
            def check(case, has_made_up_ids):
                if not has_made_up_ids and case.meta.generation.mode.is_positive:
                    case.path_parameters = {name: real[name] for name in case.path_parameters}
                # No schema can say that a name must be on the staff, or a cursor one of ours.
                response = case.call_and_validate(
                    headers=headers, excluded_checks=[positive_data_acceptance]
                )
                answered.add((case.path, response.status_code))

            check()

    reached = {path for path, status in answered if status not in {401, 403, 404, 429}}
    assert reached == {operation.path for operation in operations}
