import pytest

from scheduler.common.errors import Invalid
from scheduler.common.instants import parse_date


@pytest.mark.parametrize("text", ["2026-01-05", "2026/01/05", "20260105", "2026-1-5", "2026.1.5", " 2026-01-05\n"])
def test_a_bare_date_is_midnight_utc(text):
    typed = parse_date(text)
    assert (typed.at.isoformat(), typed.bare) == ("2026-01-05T00:00:00+00:00", True)


@pytest.mark.parametrize(
    "text",
    [
        *("2026-10-01 06:00", "2026-10-01 6:00", "2026-10-01T06:00:00Z", "2026-10-01t06:00z", "20261001T060000"),
        *("2026-10-01T08:00:00+02:00", "2026-10-01 08:00 +0200", "2026-10-01T01:00-05", "2026/10/1  06:00 UTC"),
        *("2026-10-01T06:00:00.000Z", "2026-10-01\N{NO-BREAK SPACE}06:00"),
    ],
)
def test_a_time_is_taken_as_typed(text):
    typed = parse_date(text)
    assert (typed.at.isoformat(), typed.bare) == ("2026-10-01T06:00:00+00:00", False)


@pytest.mark.parametrize("text", ["01/10/2026", "2026-10", "06:00", "", "yesterday", "2026", "2026-10-01 06:00 CET"])
def test_an_ambiguous_date_is_refused(text):
    with pytest.raises(Invalid, match="ambiguous"):
        parse_date(text)


@pytest.mark.parametrize("text", ["2026-02-30", "2026-13-01", "2026-10-01 25:00", "01102026", "9999-12-31"])
def test_an_impossible_date_is_refused_by_name(text):
    with pytest.raises(Invalid, match=f"'{text}' is not a date"):
        parse_date(text)
