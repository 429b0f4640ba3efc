from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.features.values import day_first, decimal_mark, parse_dates, parse_numbers, split_tokens

seeded = settings(derandomize=True, deadline=None, max_examples=60)
NAN = np.nan


def days(year, month, day):
    return (date(year, month, day) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", " -2 ", "1e3", ".5", "+7"], [1.5, -2, 1000, 0.5, 7]),
        (["1,5", "1,234", "1,5E3"], [1.5, 1.234, 1500]),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.234", "12.000", "950"], [1234, 12000, 950]),
        (["3", "-25"] * 500 + ["-4.821"], [3, -25] * 500 + [-4821]),
        (["1.234", "12.000", "0"], [1.234, 12, 0]),
        (["1 234,5", "1\u202f234", "1'234"], [1234.5, 1234, 1234]),
        (["$5", "-£5", "€ -5", "5 €", "USD 5", "R$ 5", "5 kr"], [5, -5, -5, 5, 5, 5, 5]),
        (["(5)", "($5)", "5-", "−5", "12%", "１２．５"], [-5, -5, -5, -5, 0.12, 12.5]),
        (["", "n/a", "inf", "1e999", "#DIV/0!", "1_0", "1.2.3", "5 apples", "2024-01-02"], [NAN] * 9),
        (["312.5g", "1.5 kg", "20 g", "300"], [312.5, 1500, 20, 300]),
        (["1,5 kg", "2 Kg", "500 g", "3 km", "2kg", "1 kg"], [1.5, 2, 0.5, NAN, 2, 1]),
        (["$46.0M", "$321K", "$1.5b", "$950", "$2 million"], [46e6, 321e3, 1.5e9, 950, 2e6]),
        (["950", "1.2k", "3m"], [950, 1200, 3e6]),
        (["950", "1200 m"], [950, 1200]),
        (["12", "12B", "14"], [12, 12, 14]),
        (["-21.5°C", "3 °C", "4°C"], [-21.5, 3, 4]),
        (["85 m²", "90 m2", "1 ha"], [85, 90, 10_000]),
        (["1 room", "2 rooms", "1,200 rooms", "4 doors"], [1, 2, 1200, NAN]),
        (["5 €/kg", "6 €/kg", "7,5 €/kg"], [5, 6, 7.5]),
        (["1,200 sq ft", "950 sq. ft."], [1200, 950]),
        (["6'0\"", "5' 6\"", "5 ft", "4'"], [6, 5.5, 5, 4]),
        (["<0.5", "> 100", "≤2", "100+", "7*", "8 [p]", "9 e", "(D)", ":"], [0.5, 100, 2, 100, 7, 8, 9, NAN, NAN]),
        (["38:32:15", "1 day, 14:32:15", "-0:00:01.5", "12:30"], [138735, 138735, -1.5, 45000]),
        (["1d 14:32:15", "1.14:32:15", "4h29", "04:29:00Z"], [138735, 138735, 16140, 16140]),
        (["1,5 Mio. €", "2 Mrd. €"], [1.5e6, 2e9]),
        (["5.5 l/100km", "6 l/100km", "7 l/100km"], [5.5, 6, 7]),
        (["59:30", "1:02:10", "9:58.5"], [3570, 3730, 598.5]),
        (["12:05 AM", "2:30 pm", "9am"], [300, 52200, 32400]),
        (["1h 30m", "45m", "2h5m", "PT1H30M"], [90, 45, 125, 90]),
        (["1 hour 30 mins", "45 min", "30 s"], [90, 45, 0.5]),
        (["12 High Street", "3 Mill Lane", "9 Elm Road", "12A", "4 x 4", "Shop 1 kg"], [NAN] * 6),
    ],
)
def test_numbers(cells, expected):
    np.testing.assert_allclose(parse_numbers(cells), expected, rtol=1e-15)


@seeded
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=20),
    st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), (" ", ","), ("\xa0", ","), ("'", ".")]),
    st.sampled_from(["{}", "${}", "{} €", "CHF {}"]),
)
def test_a_number_is_the_same_in_every_spelling(cents, marks, currency):
    spelling = str.maketrans(dict(zip(",.", marks, strict=True)))
    cells = [currency.format(f"{cent / 100:,.2f}".translate(spelling)) for cent in cents]
    assert parse_numbers(cells).tolist() == [cent / 100 for cent in cents]


@seeded
@given(
    st.lists(st.dates(date(1970, 1, 1), date(2060, 1, 1)), max_size=10),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y%m%d",
            "%Y/%m/%d",
            "%d/%m/%Y",
            "%m/%d/%y",
            "%d.%m.%Y",
            "%d-%b-%y",
            "%A, %B %d, %Y",
            "%Y年%m月%d日",
        ]
    ),
)
def test_a_date_is_the_same_in_every_spelling(dates, spelling):
    dates = [*dates, date(2024, 3, 25)]
    parsed = parse_dates([day.strftime(spelling) for day in dates])
    assert parsed.tolist() == [days(day.year, day.month, day.day) for day in dates]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-03-05T18:00:00+06:00", days(2024, 3, 5) + 0.5),
        ("Mar 5th, 2024 6:00 PM", days(2024, 3, 5) + 0.75),
        ("Tue, 05 Mar 2024 12:00:00 GMT", days(2024, 3, 5) + 0.5),
        ("5. März 2024", days(2024, 3, 5)),
        ("5 de marzo de 2024", days(2024, 3, 5)),
        ("Tue Mar 05 13:00:00 +0100 2024", days(2024, 3, 5) + 0.5),
        ("Tue Mar  5 07:00:00 EST 2024", days(2024, 3, 5) + 0.5),
        ("Tue Mar 05 2024 13:00:00 GMT+0100 (Central European Standard Time)", days(2024, 3, 5) + 0.5),
        ("[05/Mar/2024:05:00:00 -0700]", days(2024, 3, 5) + 0.5),
        ("05-MAR-24 06.00.00.000000 PM", days(2024, 3, 5) + 0.75),
        ("2024-03-05-12.00.00.000000", days(2024, 3, 5) + 0.5),
        ("2024/03/05 1:00:00 PM GMT+1", days(2024, 3, 5) + 0.5),
        ("2024-03-05 13:00:00 +0100 CET", days(2024, 3, 5) + 0.5),
        ("2024-03-05 12:00:00,000 UTC", days(2024, 3, 5) + 0.5),
        ("12:00 05/03/2024", days(2024, 3, 5) + 0.5),
        ("2024年3月5日(火) 18時00分", days(2024, 3, 5) + 0.75),
        ("2024. 3. 5. 오후 6:00:00", days(2024, 3, 5) + 0.75),
        ("Mar 15 12:00:00", days(2000, 3, 15) + 0.5),
        ("05MAR2024:12:00:00", days(2024, 3, 5) + 0.5),
        ("2024-03-05_12-00-00", days(2024, 3, 5) + 0.5),
        ("5.3.2024 12.00", days(2024, 3, 5) + 0.5),
        ("Mar 5, 2024 @ 12:00:00.000", days(2024, 3, 5) + 0.5),
        ("2024-03-05T13:00:00+01:00[Europe/Paris]", days(2024, 3, 5) + 0.5),
        ("5. März 2024 13:00 +01:00", days(2024, 3, 5) + 0.5),
        ("12:00", NAN),
        ("2024-03", days(2024, 3, 1)),
        ("31/02/2024", NAN),
        ("May", NAN),
    ],
)
def test_dates(cell, expected):
    np.testing.assert_array_equal(parse_dates([cell]), [expected])


def test_a_spelling_that_no_cell_settles_is_marked_as_a_guess():
    assert decimal_mark(["1,234"]) == (".", False)
    assert decimal_mark(["1,234", "1,5"]) == (",", True)
    assert day_first(["01/02/2024"]) == (True, False)
    assert day_first(["02/01/2024", "03/01/2024"]) == (False, False)
    assert day_first(["01/02/2024", "01/13/2024"]) == (False, True)


@seeded
@given(st.lists(st.text(max_size=12) | st.text("0123456789.,-/:eE%( ²٣<kmhPT", max_size=14)))
def test_any_cells_give_one_finite_value_or_nan_each(cells):
    for parsed in (parse_numbers(cells), parse_dates(cells)):
        assert parsed.shape == (len(cells),)
        assert not np.isinf(parsed).any()


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Ann Lee,Bo Chi", ["Ann Lee", "Bo Chi"]),
        ("Lee, A.; Chi, B.", ["Lee, A.", "Chi, B."]),
        ('["red", "blue"]', ["red", "blue"]),
        ("赤、青", ["赤", "青"]),
        (" , ", []),
    ],
)
def test_tokens(cell, expected):
    assert split_tokens(cell) == expected
