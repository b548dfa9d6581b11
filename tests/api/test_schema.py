import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from catalog.shop import change_shop
from tests.support.paying import POST, order_of

EXAMPLES = 6


def test_the_schema_is_valid_and_guesses_at_nothing():
    GENERATOR_STATS.reset()
    validate_schema(SchemaGenerator(urlconf="api.routes").get_schema(public=True))
    assert not GENERATOR_STATS


@pytest.mark.slow
def test_generated_requests_get_no_500_and_no_reply_outside_the_schema(staff):
    change_shop(delivery_options=[POST], tax_rate=10, pay_on_delivery=True)
    staff.make("/api/users/U1/memberships/", {"id": "P1", "role": "Lead"})
    known = {
        "orders": {"id": order_of({"p#1": 2}).id},
        "products": {"id": "p#0", "parent_id": "p#0"},
        "projects": {"id": "P2"},
        "users": {"id": "U2"},
        "games": {"parent_id": "U1", "id": "G1"},
        "memberships": {"parent_id": "U1", "id": "P1"},
    }
    schema = schemathesis.openapi.from_wsgi("/api/schema/", WSGIHandler())
    checks.load_all_checks()
    wanted = ["not_a_server_error", "status_code_conformance", "content_type_conformance"]
    wanted = checks.CHECKS.get_by_names([*wanted, "response_schema_conformance"])
    met = set()

    def fuzz(operation):
        cases = st.one_of([operation.as_strategy(mode) for mode in GenerationMode])
        ids = next((known[it] for it in reversed(operation.path.split("/")) if it in known), {})

        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(cases, st.integers(0, 3))
        def run(case, made_up):
            headers = {"Authorization": f"Bearer {staff.token}"}
            # Random IDs and ETags alone would get no further than a 404 or a 412.
            if made_up < 3:
                case.path_parameters = {it: ids[it] for it in ids if f"{{{it}}}" in operation.path}
                headers["If-Match"] = "*"
            met.add(case.call_and_validate(headers=headers, checks=wanted).status_code)

        run()

    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in sorted(operations, key=lambda it: it.method == "delete"):
        fuzz(operation)
    assert met >= {200, 201, 204, 400, 404, 409}
