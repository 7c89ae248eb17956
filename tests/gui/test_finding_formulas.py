import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from curvesieve.core.search.options import SearchOptions
from tests.gui.screenshots import follow_tutorial


@pytest.fixture
def rates(user):
    lines = [
        f"{t}\t{3e7 * math.exp(-52_000 / (8.314 * (t + 273.15))) * (1 + 0.002 * (-1) ** (t // 10)):.6g}"
        for t in range(20, 100, 10)
    ]
    QApplication.clipboard().setText("\n".join(["t (°C)\tk", *lines]))
    user.press("Paste cells")


def constants(user):
    return {name: line.value.value() for name, line in user.bench.details.constants.rows.items()}


@pytest.mark.usefixtures("rates")
def test_one_click_fits_and_every_change_refits(user):
    user.type(user.bench.bar.field, "a*exp(-E/(8.314*(t+273.15)))", enter=False)
    user.press("Fit a, E")
    assert constants(user)["E"] == pytest.approx(52_000, rel=0.01)
    assert len(user.bench.plots.canvas.figure.bands) == 4
    QTest.keyClicks(user.bench.bar.field, "/2")
    user.wait()
    assert constants(user)["a"] == pytest.approx(6e7, rel=0.1)


@pytest.mark.usefixtures("rates")
def test_a_dragged_constant_is_fixed_until_it_is_released(user):
    user.type(user.bench.bar.field, "a*exp(-E/(8.314*(t+273.15)))")
    best, line = constants(user), user.bench.details.constants.rows["E"]
    user.key(line.slider, Qt.Key.Key_End)
    assert constants(user)["E"] > best["E"]
    assert constants(user)["a"] > best["a"]
    user.click(line.fixed)
    assert constants(user) == best


@pytest.mark.usefixtures("rates")
def test_a_typing_slip_is_not_offered_as_a_constant(user):
    user.type(user.bench.bar.field, "a*exp(-E/T)")
    assert not user.bench.bar.remedy.isVisible()
    assert "only in case" in user.bench.bar.hint.text()


def test_refit_and_round_add_copies(user):
    user.open_example()
    user.type(user.bench.bar.field, "15.123456789 - (t - 900.123456)^2/9876.54321")
    user.press("Refit")
    user.press("Round constants")
    mse, formulas = user.column("MSE"), user.column("Formula")
    assert float(mse["f5 refitted"]) < float(mse["f5"])
    assert len(formulas["f5 refitted rounded"]) < len(formulas["f5 refitted"])
    user.menu("Cross-validated", start=user.bench.table.columns_menu)
    assert float(user.column("Cross-validated MSE")["f5"]) > float(mse["f5 refitted"])


@pytest.mark.usefixtures("rates")
def test_the_library_is_fitted_and_screened_in_one_click(user):
    user.press("Try the library")
    analysis = user.document.analysis
    assert len(analysis.candidates) > 25
    assert analysis[analysis.recommendation.names[0]].train.r2 > 0.9999
    assert 4 <= len(user.curves()) <= 5


def test_a_search_streams_into_the_table_and_stop_keeps_what_was_found(user):
    user.open_example()
    user.document.edit_settings("Search for long", search=SearchOptions(seconds=100))
    user.window.menus.search.trigger()
    job = user.bench.finder.search_job
    user.until(
        lambda: not job.busy or ("found 1" in user.column("Name") and user.window.status.stop.isVisible())
    )
    user.click(user.window.status.stop)
    found = [row for row in user.document.analysis.candidates if row.name.startswith("found")]
    assert {row.status for row in found} == {"accepted"}
    user.menu("Edit", "Undo: Search")
    assert len(user.column("Name")) == 4


def test_the_tutorial_ends_with_a_single_peak_that_beats_the_quartic(user):
    def with_a_budget_that_repeats(*_):
        user.document.edit_settings("Set the budget", search=SearchOptions(evaluations=12_000))

    follow_tutorial(user, with_a_budget_that_repeats)
    analysis = user.document.analysis
    assert analysis["H2 quartic"].status == "rejected"
    assert analysis.best.test.mse < analysis["H2 quartic"].test.mse
