"""Made-up files with the layouts that instruments and plant systems write."""

import pytest

from curvesieve.core.tables.dates import format_date, parse_date
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.reading import examine, read_pasted


def segments(times):
    settings = "Channels\t2\nSamples\t1\t1\nDate\t2020/08/07\t2020/08/07\nEnd of header\nt\tp\tT\n"
    return "\n".join(settings + "".join(f"{t}\t1.5\t20.5\n" for t in part) for part in times)


@pytest.mark.parametrize("times", [[[0, 1, 2], [3, 4, 5]], [[t] for t in range(6)]])
def test_segments_that_count_on_are_one_table_without_their_settings(times, contents):
    assert contents(read_pasted(segments(times))) == {"t": list(range(6)), "p": [1.5] * 6, "T": [20.5] * 6}


def test_experiments_under_their_own_titles_stay_apart():
    assert read_pasted("T = 300 K\nP,n\n1,2.5\n2,3.5\n3,4\n\nT = 350 K\nP,n\n4,2\n5,3\n6,4").rows == 3


def test_segments_that_start_again_are_blocks(contents):
    text = segments([[0, 1, 2], [0, 1, 2, 3]])
    assert contents(read_pasted(text))["t"] == [0, 1, 2]
    assert contents(read_pasted(text, ReadOptions(block=2)))["t"] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("heading", "labels"),
    [
        ("Sig1\tt (min)\nSig2\tT (K)\nSig3\tm (mg)\nMethod\tRamp\nStart", ["t (min)", "T (K)", "m (mg)"]),
        ("Time\tSample\tSample\n\tWeight\tTemperature", ["Time", "Sample Weight", "Sample Temperature"]),
        (
            "Rate\tStress\tViscosity\n\n[1/s]\t[Pa]\t[mPa·s]",
            ["Rate (1/s)", "Stress (Pa)", "Viscosity (mPa·s)"],
        ),
        ("Scan\t101 (C)\t102 (C)", ["Scan", "101 (C)", "102 (C)"]),
        ("t, s\tTemp, °C (no. 7)\tRH, %", ["t (s)", "Temp (no. 7) (°C)", "RH (%)"]),
        ('"  Freq (Hz)    Real part   Err"', ["Freq (Hz)", "Real part", "Err"]),
    ],
)
def test_names_and_units_are_found(heading, labels):
    table = read_pasted(heading + "".join(f"\n{i}\t2.5\t3.5" for i in range(5)))
    assert ([column.label for column in table.columns], table.rows) == (labels, 5)


def test_names_are_found_above_a_sparse_row(contents):
    text = "STAMP,RECORD,VW,EC,WS\nTS,RN,,,\n,,Smp,Avg,Max\n" + "2024-01-01,1,2.5,3.5,4.5\n" * 3
    assert list(contents(read_pasted(text))) == ["STAMP", "RECORD", "VW", "EC", "WS"]


def test_markers_with_a_negative_time_are_listed_and_left_out(contents):
    rows = [f"{i / 100},22.5,20.25" for i in range(20)]
    table = read_pasted("\n".join(["t,T,m", "-3,1,0", *rows[:9], "-1,2,0", *rows[9:]]))
    assert contents(table)["t"] == [i / 100 for i in range(20)]
    assert sum("a marker" in note for note in table.notes) == 2


def test_a_log_may_start_before_zero():
    rows = [f"{i},22.5,20.25" for i in range(20)]
    assert read_pasted("\n".join(["t,T,m", "-1,22,0", *rows])).rows == 21


def test_numbers_that_touch_in_fixed_width_text_are_parted(contents):
    text = "    T         dH\n  300.0 1.5000E+00\n  301.0-2.5000E-01\n  302.0 1.0000E+00\n"
    assert contents(read_pasted(text)) == {"T": [300, 301, 302], "dH": [1.5, -0.25, 1]}


def test_a_historian_s_states_are_missing_and_its_count_is_no_row(contents):
    rows = [f"TI1;2024-03-0{i + 1};{'[-11059] No Good Data' if i % 2 else 2.5}" for i in range(6)]
    assert contents(read_pasted("\n".join(["tag;day;x", *rows, "$COUNT$;6;"])))["x"] == [2.5, None] * 3


def test_a_time_may_come_before_its_date(contents):
    table = examine("Time\tDate\tp\n10:05:06\t19.09.2013\t1.5\n10:05:07\t19.09.2013\t1.6\n").table
    assert contents(table)["Date"] == ["2013-09-19T10:05:06", "2013-09-19T10:05:07"]


@pytest.mark.parametrize(
    "text",
    [
        "Sun Mar 19 10:01:02 2023",
        "10:01:02 19.03.2023",
        "2023-03-19 10:01:02 CET",
        "2023-03-19-10:01:02",
        "2023-03-19_10-01-02",
        "20230319T100102",
    ],
)
def test_time_stamps_of_loggers(text):
    assert format_date(parse_date(text)) == "2023-03-19T10:01:02"
