import numpy as np
import pytest

from curvesieve.core.verdicts.judge import judge
from curvesieve.core.verdicts.thresholds import Thresholds
from tests.naive.verdicts import evidence_of, hidden_spike, values_of, verdict_of

X = np.linspace(0, 1, 11)


def kinds(text, evidence):
    verdict = verdict_of(text, evidence)
    assert verdict.status != "undecided"
    return [f"{finding.kind} {finding.severity}" for finding in verdict.findings]


def noisy(text, count, noise, names="x", seed=0, **ranges):
    rng = np.random.default_rng(seed)
    inputs = {name: rng.uniform(0, 1, count) for name in names}
    return evidence_of(inputs, values_of(text, inputs) + rng.normal(0, noise, count), **ranges)


@pytest.mark.parametrize(
    ("height", "expected"),
    [(0.1, []), (0.2, ["spike warning"]), (-0.45, ["spike warning"]), (0.55, ["spike fault"])],
)
def test_a_spike_is_weighed_against_the_span(height, expected):
    assert kinds(f"0.5 + {height}*exp(-((x - 0.537)/1e-9)^2)", evidence_of({"x": X}, X)) == expected


def test_thresholds_can_be_changed():
    assert kinds(
        "0.2*exp(-((x - 0.537)/1e-3)^2)", evidence_of({"x": X}, X, Thresholds(spike_fault=0.16))
    ) == ["spike fault"]
    assert kinds("x + 0.05*sin(1000*x)", evidence_of({"x": X}, X, Thresholds(swing=0.2))) == []


def test_a_needle_on_a_setting_counts_unless_that_measurement_shows_it():
    text = "x + 2*exp(-((x - 0.5)/1e-6)^2)"
    assert kinds(text, evidence_of({"x": X}, X)) == ["spike fault"]
    assert kinds(text, evidence_of({"x": X}, values_of(text, {"x": X}))) == []


def test_the_view_of_a_thin_spike_shows_its_width():
    (spike,) = verdict_of("x + exp(-((x - 0.537)/1e-8)^2)", evidence_of({"x": X}, X)).findings
    assert spike.view[0] < 0.537 - 2e-8 < 0.537 + 2e-8 < spike.view[1] < spike.view[0] + 1e-5


@pytest.mark.parametrize(("amplitude", "expected"), [(0.02, []), (0.04, ["oscillation fault"])])
def test_small_swings_do_not_count_however_fast(amplitude, expected):
    assert kinds(f"x + {amplitude}*sin(1e9*x)", evidence_of({"x": X}, X)) == expected


@pytest.mark.parametrize("names", ["x", "xz"])
@pytest.mark.parametrize("seed", range(5))
def test_a_cycle_is_fine_only_if_the_noisy_data_shows_it(names, seed):
    trend = " + ".join(names)
    wavy = f"{trend} + 0.3*sin(45*x)"
    assert kinds(wavy, noisy(wavy, 400, 0.1, names, seed)) == []
    assert kinds(wavy, noisy(trend, 400, 0.1, names, seed)) == ["oscillation fault"]


def test_a_cycle_may_go_on_through_a_gap_and_beyond_the_data():
    x = np.concatenate([np.linspace(0, 0.4, 80), np.linspace(0.7, 1, 60)])
    text = "x + sin(50*x)"
    assert kinds(text, evidence_of({"x": x}, values_of(text, {"x": x}), x=(-0.5, 2))) == []


def test_a_peak_wider_than_the_spacing_of_dense_data_must_be_in_the_data():
    text = "x + 1.5*exp(-((x - 0.6)/0.005)^2)"
    assert kinds(text, noisy(text, 5000, 0.05)) == []
    assert kinds(text, noisy("x", 5000, 0.05)) == ["spike fault"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("x^3", []), ("ln(x + 0.001)", []), ("logm(x)", ["spike fault"]), ("1/(3 - x + 1e-6)", ["spike fault"])],
)
def test_outside_the_data_a_trend_is_fine_but_a_guarded_plunge_is_not(text, expected):
    assert kinds(text, evidence_of({"x": X + 1}, X, x=(0, 3))) == expected


def test_nothing_outside_a_narrowed_range_counts():
    assert kinds("x + 1/(x - 0.9) + exp(-((x - 0.75)/1e-4)^2)", evidence_of({"x": X}, X, x=(0.12, 0.6))) == []


def test_a_spike_in_the_lowest_decade_is_found():
    x = np.geomspace(1e-6, 1e6, 13)
    (spike,) = verdict_of(
        "log10(x) + 12*exp(-(ln(x/2e-6)/1e-6)^2)", evidence_of({"x": x}, np.log10(x))
    ).findings
    assert spike.at["x"] == pytest.approx(2e-6, rel=1e-5)


@pytest.mark.parametrize(("x", "z", "severity"), [(0.5, 0.51, "fault"), (0.9, 0.1, "warning")])
def test_with_several_inputs_a_spike_rejects_only_near_the_measurements(x, z, severity):
    inputs = {"x": X, "z": X + np.random.default_rng(0).normal(0, 0.02, len(X))}
    (spike,) = verdict_of(f"x + 3*exp(-((x - {x})^2 + (z - {z})^2)/1e-10)", evidence_of(inputs, X)).findings
    assert (spike.kind, spike.severity) == ("spike", severity)
    assert spike.at == pytest.approx({"x": x, "z": z}, abs=1e-4)


GRID = dict(zip("xz", np.reshape(np.meshgrid(*[np.linspace(-1, 1, 4)] * 2), (2, -1)), strict=True))


@pytest.mark.parametrize(
    "spike",
    [
        "5*exp(-(x^2 + z^2)/1e-8)",  # Where the box is first cut, so that no cell holds a turn.
        "4/(1 + ((x - 0.1)^2 + (z - 0.05)^2)/0.01) + 0.4*tanh(2000*(x - 0.66))*z",
        "5*exp(-((z - 0.6)/0.4)^2)*exp(-((x - 0.1)/0.03)^2) + 0.1*exp(-((x - 0.7)^2 + (z + 0.7)^2)/1e-8)",
        "if((x - 0.1)^2 + (z - 0.6)^2 < 1e-8, 5, 0) + if(x > z + 0.3, 0.1, 0) + if(x + z < -1, 0.1, 0)",
        "if(x + z > 0.7, if(x - z > -0.5, if(x < 0.101, 5, 0), 0), 0)",
    ],
)
def test_a_spike_between_the_usual_lines_is_found_beside_sharper_features(spike):
    assert verdict_of(f"x + z + {spike}", evidence_of(GRID, GRID["x"] + GRID["z"])).status == "rejected"


def test_no_broad_spike_is_missed():
    assert [seed for seed in range(60) if judge(*hidden_spike(seed)).status != "rejected"] == []


def test_a_peak_that_the_data_show_does_not_hide_a_lower_one_that_they_lack():
    real = "z + 3*exp(-((x - 0.8)/0.04)^2)"
    evidence = noisy(real, 1000, 0.02, "xz")
    assert kinds(real, evidence) == []
    assert "spike fault" in kinds(f"{real} + 2.7*exp(-((x - 0.3)^2 + (z - 0.7)^2)/4e-4)", evidence)


def test_ten_inputs_and_many_rows_are_decided():
    names = [f"x{k}" for k in range(10)]
    text = "sin(20*x0) + 0.01*" + "*".join(names)
    assert kinds(text, noisy(text, 50_000, 0.1, names)) == []
