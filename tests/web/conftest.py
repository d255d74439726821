import pytest

from tests.support.web import serving


@pytest.fixture
def web(sim):
    with serving(sim.ws) as client:
        yield client
