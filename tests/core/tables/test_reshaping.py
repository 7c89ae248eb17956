"""Sideways tables and replicates."""

import pytest

from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.reading import examine, read_pasted

T = "750,800,900"
H2, CO2 = ("9.69,11.54,15.91", "9.88,10.29,16.23"), ("8.05,9.52,11.63", "8.09,9.83,12.31")
ACROSS = "750,9.69,9.88,8.05,8.09\n800,11.54,10.29,9.52,9.83\n900,15.91,16.23,11.63,12.31\n"
LONG = {
    "t (°C)": [750, 800, 900] * 2,
    "H2 (%)": [9.69, 11.54, 15.91, 9.88, 10.29, 16.23],
    "CO2 (%)": [8.05, 9.52, 11.63, 8.09, 9.83, 12.31],
    "replicate": list("111222"),
}


@pytest.mark.parametrize(
    "text",
    [
        f"t (°C),{T}\nH2 (%),{H2[0]}\nH2 (%),{H2[1]}\nCO2 (%),{CO2[0]}\nCO2 (%),{CO2[1]}\n",
        f"t (°C),{T}\nH2 (%),{H2[0]}\n,{H2[1]}\nCO2 (%),{CO2[0]}\n,{CO2[1]}\n",
        f"t (°C),,{T}\nH2 (%),1,{H2[0]}\n,2,{H2[1]}\nCO2 (%),1,{CO2[0]}\n,2,{CO2[1]}\n",
        f"Table 1. H2 (%)\nt (°C),{T}\nRun 1,{H2[0]}\nRun 2,{H2[1]}\nAverage,9.8,10.9,16.1\n\n"
        f"Table 2. CO2 (%)\nt (°C),{T}\nRun 1,{CO2[0]}\nRun 2,{CO2[1]}\nAverage,8.1,9.7,12.0\n",
        "t (°C),H2 rep1 (%),H2 rep2 (%),CO2 rep1 (%),CO2 rep2 (%)\n" + ACROSS,
        "t (°C),H2 (%),H2 (%),CO2 (%),CO2 (%)\n" + ACROSS,
        ",H2 (%),,CO2 (%),\nt (°C),run 1,run 2,run 1,run 2\n" + ACROSS,
        "t (°C),H2 (%),,CO2 (%),\n,1,2,1,2\n" + ACROSS,
    ],
)
def test_replicates_become_long_rows(text, contents):
    reading = examine(text)
    assert contents(reading.table) == LONG
    assert not reading.plain


def test_a_setting_written_once_for_its_replicates_is_filled_in(contents):
    text = "t,y\n750,9.69\n,9.88\n800,11.54\n,10.29\n"
    assert contents(read_pasted(text))["t"] == [750, 750, 800, 800]
    assert contents(read_pasted(text, ReadOptions(replicates="keep")))["t"] == [750, None, 800, None]
    assert contents(read_pasted(text + "900,16\n"))["t"] == [750, None, 800, None, 900]
    assert contents(read_pasted(text.replace("\n,", "\nBad,")))["t"] == [750, None, 800, None]


def test_numbered_rows_under_settings_are_replicates(contents):
    table = read_pasted(f"H2 (%)\nt (°C),{T}\n1,{H2[0]}\n2,{H2[1]}\n")
    assert contents(table)["H2 (%)"] == LONG["H2 (%)"]


@pytest.mark.parametrize(
    "text",
    [
        "y,x1,x2,x3,x4\n" + ACROSS,
        "t,Inverter 1,Inverter 2,T_1,T_2\n" + ACROSS,
        "t,T,T\n1,20,300\n2,21,310\n3,22,290\n",
        "Component,inlet,outlet,purge\nH2 (%),1,2,3\nCO (%),4,5,6\nN2 (%),7,8,9\n",
        "Run,T,p,y\nRun 1,700,1,2\nRun 2,800,2,3\nRun 3,900,2,4\n",
        "A,1,2,3\nB,4,5,6\nC,7,8,9\n",
        "Time (s),400,410,420\n1,0.1,0.5,0.9\n2,0.1,0.5,0.9\n3,0.1,0.5,0.9\n",
    ],
)
def test_an_ordinary_table_is_never_reshaped(text):
    reading = examine(text)
    assert (reading.found.orientation, reading.found.replicates, reading.table.rows) == ("upright", "keep", 3)


def test_columns_that_are_only_numbered_are_stacked_on_request(contents):
    text = "t (°C),H2_1 (%),H2_2 (%),CO2_1 (%),CO2_2 (%)\n" + ACROSS
    assert "--replicates stack" in read_pasted(text).notes[0]
    assert contents(read_pasted(text, ReadOptions(replicates="stack"))) == LONG


def test_reshaping_can_be_demanded_and_declined(contents):
    turned = read_pasted("batch,A,B\nT (K),700,800\ny,1.5,2.5\n", ReadOptions(orientation="sideways"))
    assert contents(turned) == {"batch": ["A", "B"], "T (K)": [700, 800], "y": [1.5, 2.5]}
    assert read_pasted(f"t (°C),{T}\nH2 (%),{H2[0]}\n", ReadOptions(orientation="upright")).rows == 2
    assert read_pasted("t,y run 1,y run 2\n1,2,3\n", ReadOptions(replicates="keep")).rows == 1
