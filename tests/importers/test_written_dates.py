from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from homelore.errors import InvalidError
from homelore.importers.written_dates import order_of, read_date
from tests.support.histories import seeded

days = st.dates(date(1900, 1, 1), date(2099, 12, 31))
PLAIN = "%Y-%m-%d|%Y/%m/%d|%Y%m%d|%d %B %Y|%b %d, %Y|%d-%b-%Y|%A, %B %d, %Y|%Y-%m-%d 00:00:00"


@settings(seeded, max_examples=200)
@given(days, st.sampled_from(PLAIN.split("|")), st.sampled_from([str, str.upper, str.lower]))
def test_a_date_that_can_mean_one_thing_is_read_however_it_is_spelled(day, spelling, case):
    assert read_date(case(day.strftime(spelling))).period() == day.isoformat()


@settings(seeded, max_examples=200)
@given(st.lists(days, min_size=1, max_size=4), st.booleans(), st.sampled_from("/.-"))
def test_a_column_is_read_rightly_or_refused_and_never_guessed(column, day_first, mark):
    spelling = ("%d/%m/%Y" if day_first else "%m/%d/%Y").replace("/", mark)
    written = [day.strftime(spelling) for day in column]
    order = order_of(written, None)
    for day, text in zip(column, written, strict=True):
        assert read_date(text, order_of(written, day_first)).period() == day.isoformat()
        if day.day == day.month or any(other.day > 12 for other in column):
            assert read_date(text, order).period() == day.isoformat()
        else:
            with pytest.raises(InvalidError, match="--day-first or --month-first"):
                read_date(text, order)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("--0229", "29 February"),
        ("1604-06-14", "14 June"),
        ("June 14th", "14 June"),
        ("14-Jun", "14 June"),
        ("14.6.", "14 June"),
        ("03/2015", "March 2015"),
        ("2015年4月3日", "3 April 2015"),
    ],
)
def test_what_is_not_written_is_not_filled_in(text, meaning):
    assert read_date(text).in_words() == meaning


@pytest.mark.parametrize("text", ["2015-04-31", "29/02/2015", "Apr-15", "42097", "May", "soon", ""])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(InvalidError, match="not a real date"):
        read_date(text)


def test_a_column_of_both_orders_settles_nothing_and_one_order_overrules_no_flag():
    assert order_of(["25/03/2015", "03/25/2015"], None) is None
    with pytest.raises(InvalidError, match="contradicts --month-first"):
        order_of(["25/03/2015"], False)
