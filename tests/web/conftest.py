import pytest

from tests.support.web import TOKEN, serving


@pytest.fixture
def web(sim):
    with serving(sim.ws) as client:
        yield client


@pytest.fixture
def visit(web, page):
    """Sign the browser in, and return a function that opens a path."""
    page.request.get(f"{web.base_url}/login?token={TOKEN}")
    return lambda path: page.goto(f"{web.base_url}{path}")
