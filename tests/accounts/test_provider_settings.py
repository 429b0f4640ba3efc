import pytest
from pydantic import ValidationError

from outsift.base.messages import explain
from outsift.base.settings import Settings

CLIENT = {"oidc_issuer": "https://id.example.org", "oidc_client_id": "outsift", "oidc_client_secret": "made-up"}


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"oidc_issuer": "https://id.example.org"}, "OUTSIFT_OIDC_CLIENT_SECRET"),
        (CLIENT, "OUTSIFT_OIDC_DOMAINS"),
        (CLIENT | {"oidc_groups": "staff", "oidc_issuer": "http://id.example.org"}, "OUTSIFT_OIDC_ISSUER"),
    ],
)
def test_a_provider_that_is_half_set_up_stops_the_start_with_what_is_missing(given, named):
    with pytest.raises(ValidationError) as raised:
        Settings(**given)
    assert named in explain(raised.value) and "made-up" not in explain(raised.value)
