"""The short cuts that long listings take."""

from collections import OrderedDict
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from scheduler.cli.output import cell
from scheduler.common.masking import may_have_free_text


@pytest.mark.parametrize("zone", [UTC, ZoneInfo("Europe/Berlin"), None])
@pytest.mark.parametrize("microsecond", [0, 70])
def test_an_instant_is_written_as_isoformat_writes_it(zone, microsecond):
    at = datetime(2025, 10, 26, 2, 30, 0, microsecond, zone, fold=1)
    assert cell(at) == at.isoformat()


@pytest.mark.parametrize("row", [{"note": "a"}, {"workers": [{"note": "a"}]}, {"run": OrderedDict(note="a")}])
def test_one_row_with_free_text_has_the_listing_masked(row):
    assert may_have_free_text([{"dag_id": "a"}, row])
