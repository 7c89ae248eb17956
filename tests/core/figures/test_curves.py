import numpy as np
import pytest

from curvesieve.core import score
from curvesieve.core.figures.catalogue import PLOTS
from curvesieve.core.figures.raster import draw_line
from curvesieve.core.figures.tradeoff import pareto_front
from curvesieve.core.progress import Progress
from curvesieve.core.project.view import View

DATA = {"x": np.linspace(0, 1, 11), "y": np.linspace(0, 1, 11)}


def curve(text, **options):
    return PLOTS["Curves"](score(DATA, "y", text, **options), View(), Progress())


@pytest.mark.parametrize("index", [0, 1, 123_457, 349_999, 350_000])
def test_a_spike_on_one_grid_point_survives_even_beside_a_gap(index):
    at = np.linspace(0, 1, 350_001)[index]
    text = f"if(x == {at}, 50, x) + 0*sqrt(abs(x - {at + 4e-6}) - 2e-6)"
    assert np.nanmax(curve(text, points=350_001).lines[0].y) == 50


def test_a_spike_narrower_than_any_grid_is_drawn_from_its_finding():
    assert curve("x + 9*exp(-((x - 0.4321098)/1e-9)^2)").lines[0].y.max() > 8


def test_a_pole_cuts_the_curve_and_does_not_take_over_the_scale():
    figure = curve("x + 0.001/(x - 0.4321)")
    line = figure.lines[0]
    assert line.x[np.isnan(line.y)] == pytest.approx(0.4321)
    assert figure.y.high < 2


@pytest.mark.parametrize("seed", range(20))
def test_the_raster_covers_every_point_and_nothing_beyond_the_line(seed):
    rng = np.random.default_rng(seed)
    x, y = np.sort(rng.uniform(-10, 110, 300)), rng.uniform(20, 40, 300)
    y[rng.integers(300, size=30)] = np.nan
    pixels = np.zeros((100, 60), np.uint32)
    draw_line(pixels, x, y, (0.0, 1.0, 0.0, 1.0), 0xFF102030, 2.0)
    seen = (x > 0) & (x < 100) & ~np.isnan(y)
    assert (pixels[x[seen].astype(int), y[seen].astype(int)] >> 24 > 100).all()
    assert not pixels[:, :18].any()
    assert not pixels[:, 42:].any()


def test_the_raster_takes_infinite_and_far_points():
    pixels = np.zeros((20, 20), np.uint32)
    draw_line(
        pixels,
        np.array([-np.inf, 5, 5.1, 1e300]),
        np.array([10, 10, np.inf, -1e300]),
        (0.0, 1.0, 0.0, 1.0),
        2**32 - 1,
        2.0,
    )
    assert pixels[2, 10]
    assert pixels[5, 19]


def test_the_pareto_front_holds_exactly_the_unbeaten_points():
    x, y = np.random.default_rng(0).random((2, 200))
    unbeaten = [i for i in range(200) if not ((x < x[i]) & (y < y[i])).any()]
    assert sorted(pareto_front(x, y)) == unbeaten


@pytest.mark.parametrize("name", PLOTS)
@pytest.mark.parametrize("formulas", [[], ["2*("], ["9^9^9^9", "ln(-1 - x)", "1e308*x", "3", "x/z"]])
@pytest.mark.parametrize("logarithmic", [False, True])
def test_every_plot_copes_with_hopeless_formulas(name, formulas, logarithmic):
    analysis = score({**DATA, "z": DATA["x"] ** 2}, "y", formulas, x=["x", "z"], points=500)
    for row in analysis.candidates or [None]:
        view = View(y_logarithmic=logarithmic, selected=(row.candidate.key,) if row else ())
        figure = PLOTS[name](analysis, view, Progress())
        assert all(-np.inf < scale.low < scale.high < np.inf for scale in (figure.x, figure.y))
