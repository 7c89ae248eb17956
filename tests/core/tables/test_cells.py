"""Numbers, dates and headers, one at a time."""

import datetime
import math
import random

import numpy as np
import pytest

from curvesieve.core.errors import InputError
from curvesieve.core.tables.building import table_from_columns
from curvesieve.core.tables.dates import format_date, format_dates, parse_date
from curvesieve.core.tables.names import identifier, split_header
from curvesieve.core.tables.numbers import EITHER, parse_number, read_number
from curvesieve.core.tables.text import decode


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "9,75": 9.75,
        "-1.234,5": -1234.5,
        "1,234.5": 1234.5,
        "1\u202f234,5": 1234.5,
        "1'234.5": 1234.5,
        "12,34,567": 1234567,
        "−3": -3,
        "(12.5)": -12.5,
        "12.5-": -12.5,
        "１２．５": 12.5,
        ".5": 0.5,
        "5.": 5,
        "8,78E-001": 0.878,
        "1.5D+03": 1500,
        "1.2×10⁻³": 0.0012,
        "9.75 %": 9.75,
        "0,123": 0.123,
        "1.234": 1.234,
    }.items(),
)
def test_typed_numbers_are_understood_in_any_spelling(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize(
    "text", ["1.#QNAN", "1,234", "1.2.3", "1_000", "0x10", "10²", "1e999", "2-3", "3A", "5 bar"]
)
def test_what_is_not_clearly_a_number_is_refused(text):
    with pytest.raises(InputError):
        parse_number(text)


def test_a_number_says_which_decimal_mark_it_proves():
    marks = [read_number(text).mark for text in ("12", "1.5", "1,5", "1,234", "1.234.567", "1234,567")]
    assert marks == ["", ".", ",", EITHER, ",", ","]


def test_empty_cells_are_missing():
    assert math.isnan(parse_number(" "))
    assert math.isnan(parse_date(""))
    assert format_date(math.nan) == ""


@pytest.mark.parametrize(
    ("text", "iso"),
    {
        "2024-03-31 14:30": "2024-03-31T14:30:00",
        "31.03.24": "2024-03-31",
        "3/31/2024 2:30 PM": "2024-03-31T14:30:00",
        "31-Mar-24 12:05:01 am": "2024-03-31T00:05:01",
        "March 3, 2024": "2024-03-03",
        "3. März 2024": "2024-03-03",
        "Sun, 31 Mar 2024": "2024-03-31",
        "2024年3月4日": "2024-03-04",
        "7:05": "07:05:00",
        "01:02.5": "00:01:02.500",
        "100:00:01,5": "100:00:01.500",
        "2024-03-31T14:30:00.25+02:00": "2024-03-31T12:30:00.250",
    }.items(),
)
def test_dates_and_times_are_understood_in_any_spelling(text, iso):
    assert format_date(parse_date(text)) == iso


@pytest.mark.parametrize(
    "text", ["03/04/2024", "2023-02-29", "2024-01-01 25:00", "12:61", "soon", "3 Foo 2024"]
)
def test_what_is_not_clearly_a_date_is_refused(text):
    with pytest.raises(InputError):
        parse_date(text)


def test_dates_count_days_as_excel_does_and_survive_a_round_trip():
    assert parse_date("2024-03-01 12:00") == 45352.5
    generator = random.Random(1)
    for _ in range(200):
        moment = datetime.datetime(1950, 1, 1) + datetime.timedelta(seconds=generator.randrange(4 * 10**9))
        assert datetime.datetime.fromisoformat(format_date(parse_date(str(moment)))) == moment


@pytest.mark.parametrize(
    ("header", "parts"),
    {
        "t (°C)": ("t", "°C"),
        "t [°C]": ("t", "°C"),
        "t(°C)": ("t", "°C"),
        "t（°C）": ("t", "°C"),
        "Temp./°C": ("Temp.", "°C"),
        "cp (kJ/(kg K))": ("cp", "kJ/(kg K)"),
        "Flow/(ml/min)": ("Flow", "ml/min"),
        "CO(GT)": ("CO(GT)", ""),
        "ln(K)": ("ln(K)", ""),
        "p/p0": ("p/p0", ""),
        "S/C": ("S/C", ""),
        "[W]": ("[W]", ""),
    }.items(),
)
def test_headers_give_name_and_unit(header, parts):
    assert split_header(header) == parts


def test_identifiers_are_valid_and_keep_letters():
    names = ["Shear rate", "Füllstand", "ΔP", "2 stage", "%", "p/p0", "m²"]
    assert list(map(identifier, names)) == [
        "Shear_rate",
        "Füllstand",
        "ΔP",
        "_2_stage",
        "column",
        "p_p0",
        "m2",
    ]


def test_a_header_that_is_an_identifier_keeps_it():
    table = table_from_columns({"T (K)": [1], "T (°C)": [2], "T_2": [3]})
    assert [column.identifier for column in table.columns] == ["T", "T_3", "T_2"]


def test_columns_in_memory_become_a_table(contents):
    given = np.array([1.0, 2.0])
    table = table_from_columns(
        {"t (°C)": given, "y": [3, None], "cat": ["Ni", None], "day": [datetime.date(2024, 3, 1), None]}
    )
    given[0] = 9
    assert contents(table) == {
        "t (°C)": [1, 2],
        "y": [3, None],
        "cat": ["Ni", ""],
        "day": ["2024-03-01", None],
    }
    with pytest.raises(InputError, match="equally many"):
        table_from_columns({"x": [1, 2], "y": [1]})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_decoded_without_being_told_how(encoding):
    assert decode("t (°C)".encode(encoding)) == "t (°C)"


def test_a_chosen_encoding_wins_and_binary_data_is_refused():
    assert decode("Давление".encode("cp1251"), "cp1251") == "Давление"
    assert decode(b"") == ""
    with pytest.raises(InputError, match="binary"):
        decode(bytes(range(256)))
    with pytest.raises(InputError, match="no encoding called"):
        decode(b"x", "base64")


def test_many_dates_are_written_as_single_ones_are():
    days = np.random.default_rng(0).uniform(-1000, 60_000, 600)
    odd = [math.nan, 0, 365.99, 1e9, 2_958_465.5]
    days = np.concatenate([days, days.round(), (days * 1440).round() / 1440, odd])
    assert format_dates(days) == [format_date(value) for value in days]
