import csv

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QSlider

from curvesieve.core.api import project_for
from curvesieve.gui.cards import Card


def verdicts(user):
    return {name: text[2:] for name, text in user.column("Verdict").items()}


def test_each_response_has_its_own_candidates_and_recommendation(user):
    user.open_example()
    assert verdicts(user)["H2 1"].startswith("rejected: oscillation")
    assert verdicts(user)["H2 2"].startswith("rejected: pole")
    assert user.bench.banner.sentence.text().startswith("Trust “H2 quartic”")
    user.choose(user.bench.columns.response, "CO2")
    assert not verdicts(user)["CO2 2"].startswith("rejected")
    user.type(user.bench.ranges.fields["t"][0], "700")
    assert verdicts(user)["CO2 2"].startswith("rejected: spike")


def test_a_click_on_a_finding_zooms_to_it(user):
    user.open_example()
    user.select("H2 2")
    user.click(next(card for card in user.bench.details.findChildren(Card) if card.isVisible()))
    low, high = user.bench.plots.canvas.in_view()[0]
    assert 850 < low < 915.011 < high < 1000.1


def test_a_rule_is_built_by_clicking_drawn_and_applied(user):
    user.open_example()
    user.press("Add rule")
    dialog = user.dialog
    user.type(dialog.high, "15", enter=False)
    user.click(dialog.conditional)
    user.type(dialog.start, "900", enter=False)
    assert dialog.text.text() == "if t >= 900 then H2 <= 15"
    user.press("OK")
    assert verdicts(user)["H2 quartic"] == "rejected: rule"
    assert user.bench.banner.sentence.text().startswith("Trust none")
    assert "Ruled out" in [band.label for band in user.bench.plots.canvas.figure.bands]
    user.press("Remove if t")
    assert verdicts(user)["H2 quartic"] == "recommended"


def test_a_rule_that_cannot_be_read_changes_nothing(user):
    user.open_example()
    project = user.document.project
    user.press("Add rule")
    user.type(user.dialog.text, "incresing")
    assert "increasing" in user.dialog.problem.text()
    assert user.document.project is project


def test_overruling_needs_a_reason_and_lapses_when_the_formula_changes(user):
    user.open_example()
    user.select("H2 2")
    user.press("Overrule")
    user.press("OK")
    assert "reason" in user.dialog.problem.text()
    user.type(user.dialog.findChild(QLineEdit), "We never run between 905 and 925 °C.")
    assert "overruled" in verdicts(user)["H2 2"]
    user.type(user.bench.bar.field, "1/(t - 915)")
    assert verdicts(user)["H2 2"].startswith("rejected: pole")


def test_optional_columns_are_computed_when_shown(user):
    user.open_example("logistic_map")
    user.menu("Description length", start=user.bench.table.columns_menu)
    user.menu("Recurrence", "Determinism", start=user.bench.table.columns_menu)
    assert float(user.column("Determinism")["iterate 1"]) > 0.99
    assert all(user.column("Description length").values())


def test_a_point_of_the_trade_off_plot_selects_its_formula(user):
    user.open_example()
    user.tab("Trade-off")
    row = user.document.analysis["H2 1"]
    user.click_plot(row.entropy.apen, row.train.mse)
    assert user.bench.details.name.text() == "H2 1"


def test_using_a_formula(user, tmp_path):
    user.open_example()
    user.type(user.bench.bar.field, "16 - (t - 900)^2/10000")
    user.press("Use")
    dialog = user.dialog
    user.type(dialog.inputs["t"], "1200", enter=False)
    assert dialog.value.text().startswith("H2 = 7 %\nOutside")
    assert "Highest, proven: H2 = 16 %" in dialog.extremes.text()
    user.type(dialog.target, "15", enter=False)
    assert dialog.solutions.text() == "t = 800 °C; t = 1000 °C"
    (tmp_path / "new.csv").write_text("batch,t\nA,800\nB,1200\n")
    user.press("Open a table")
    user.give_file(tmp_path / "new.csv")
    user.give_file(tmp_path / "out.csv")
    rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1:] == [
        ["A", "800.0", "15.0", "within the proven range"],
        ["B", "1200.0", "7.0", "OUTSIDE the proven range"],
    ]


@pytest.fixture
def two_inputs(user):
    lines = [f"{a}\t{b}\t{a * b}\t{a * b + 0.5}" for a in range(1, 6) for b in range(1, 6)]
    QApplication.clipboard().setText("\n".join(["a\tb\ty\tsimulated", *lines]))
    user.press("Paste cells")


@pytest.mark.usefixtures("two_inputs")
def test_several_inputs_get_slices_with_sliders_and_a_contour_map(user):
    user.type(user.bench.bar.field, "a*b")
    assert user.curves()["f1"].exact(2) == 6
    (slider,) = user.bench.plots.sliders.findChildren(QSlider)
    slider.setValue(slider.maximum())
    user.wait()
    assert user.curves()["f1"].exact(2) == 10
    user.tab("Contour")
    assert user.bench.plots.canvas.figure.map.values[-1, -1] == pytest.approx(25, abs=0.1)


@pytest.mark.usefixtures("two_inputs")
def test_a_column_of_predictions_is_scored_but_never_proven(user):
    user.menu("Formulas", "Add a column")
    user.choose(user.dialog.findChild(type(user.bench.status)), "simulated")
    user.press("OK")
    assert user.column("MSE") == {"simulated": "0.25"}
    assert verdicts(user) == {"simulated": "not provable"}


def test_an_overruling_covers_only_the_faults_that_were_seen_and_survives_escape(user):
    user.open_example()
    user.type(user.bench.bar.field, "13 + 1/(t - 915) + 1/(t - 700)")
    user.select("f5")
    user.press("Overrule")
    user.type(user.dialog.findChild(QLineEdit), "We never run at 915 °C.")
    user.key(user.bench.bar.field, Qt.Key.Key_Escape)
    assert "overruled" in verdicts(user)["f5"]
    user.type(user.bench.ranges.fields["t"][0], "690")
    assert verdicts(user)["f5"] == "rejected: pole"


def test_a_rule_holds_when_an_input_is_added_and_keeps_its_own_from_being_removed(user):
    user.open_example()
    user.press("Add rule")
    user.type(user.dialog.text, "increasing")
    inputs = user.bench.columns.inputs
    for line in (2, 0):
        user.click(inputs.viewport(), inputs.visualItemRect(inputs.item(line)).topLeft() + QPoint(9, 9))
    assert user.document.project.response.inputs == ("t", "run")
    assert "increasing in t" in user.bench.columns.problem.text()
    assert verdicts(user)["H2 quartic"] == "rejected: rule"


def test_many_inputs_all_get_their_range(user):
    columns = {f"x{i}": [1.0, 2.0, 3.0 + i] for i in range(40)}
    user.window.show_project(project_for(columns | {"y": [1, 2, 4]}, "y", x=list(columns)))
    user.until(lambda: len(user.bench.ranges.fields) == 40)
    assert [high.text() for _, high, _ in user.bench.ranges.fields.values()] == [
        str(3 + i) for i in range(40)
    ]
