import numpy as np
import pytest
from PySide6.QtWidgets import QCheckBox

from curvesieve.core import bayes_examples
from curvesieve.core.bayes.setup import Prior
from curvesieve.gui.bayes.view import BayesView
from curvesieve.gui.document import Document
from curvesieve.gui.setup.ranges import Ranges
from tests.core.bayes.cases import X, project


@pytest.fixture
def page(user):
    def show(project):
        document = Document(project, parent=user.window)
        view = BayesView(document)
        user.window.pages.addWidget(view)
        user.window.pages.setCurrentWidget(view)
        user.wait()
        return view

    return show


def labels(side):
    figure = side.canvas.figure
    return {layer.label for layer in (*figure.lines, *figure.bands) if layer.label}


def first_column(grid):
    return [grid.item(line, 0).text() for line in range(grid.rowCount())]


def test_an_example_opens_on_both_fits_and_the_reason_for_the_choice(page, user):
    view = page(bayes_examples.linear())
    left, right = view.plots.sides
    assert "did not earn its place" in view.verdict.sentence.text()
    assert (left.mark.text(), right.mark.text()) == ("✓ recommended", "")
    assert labels(right) - labels(left) == {"Ruled out, up to an offset"}
    assert left.canvas.figure.y == right.canvas.figure.y
    grid = view.tables.parameters["with_rules"]
    assert first_column(grid) == ["intercept", "x", "sigma"]
    user.click(grid.viewport(), grid.visualItemRect(grid.item(1, 1)).center())
    assert (right.canvas.figure.x.label, right.canvas.figure.y.label) == ("x", "Posterior density")


def test_an_edit_hides_the_result_and_undo_brings_it_back(page, user):
    view = page(project(rules=["increasing"]))
    view.rules.findChild(QCheckBox).click()
    assert "Mean" not in labels(view.plots.sides[0])
    assert not view.tables.figures.rowCount()
    assert "has changed" in view.verdict.sentence.text()
    view.document.undo()
    user.wait()
    assert "Mean" in labels(view.plots.sides[0])


def test_many_rules_are_listed_by_page_and_shaded_as_one_area(page, user):
    view = page(project(rules=[f"if x >= {k / 3} then y >= {k / 2 - 5}" for k in range(25)]))
    (area,) = (band for band in view.plots.sides[1].canvas.figure.bands if band.ink == "fault")
    assert (area.high[0], area.high[-1]) == (-5, 7)
    user.press("Next", view.rules)
    user.press("Next", view.rules)
    user.press("Remove this rule", view.rules)
    assert view.rules.cards.place.text() == "21–24 of 24"
    assert "y >= 5.0" not in " ".join(rule.text for rule in view.session.setup.rules)


def test_the_data_tab_is_filled_when_it_is_first_opened(page, user):
    view = page(project())
    for index in (1, 0, 1):
        user.click(view.setup.tabBar(), view.setup.tabBar().tabRect(index).center())
    assert [each.isVisible() for each in view.findChildren(Ranges)] == [True]


def test_a_discovered_rule_is_shown_accepted_and_fitted(page, user):
    view = page(project({"x": X, "w": np.cos(X), "y": X + np.sin(9 * X)}))
    user.press("Discover", view)
    right = view.plots.sides[1]
    assert [proposal.found.input for proposal in view.session.proposals] == ["x", "w"]
    assert "Ruled out" in labels(right)
    assert right.canvas.figure.note.startswith("Cost ")
    user.press("Accept", view)
    user.press("Discard", view)
    user.press("Fit", view)
    assert [rule.searched for rule in view.session.result.case.rules] == [("x", "w")]
    assert not view.session.proposals


def test_a_faulty_grammar_keeps_its_dialog_open(page, user):
    view = page(project())
    user.press("Grammar", view)
    dialog = user.dialog
    dialog.text.setPlainText(dialog.text.toPlainText().replace("::= auto(x)", "::= <xv> + 1"))
    user.press("OK")
    assert "endlessly recursive" in dialog.problem.text()
    dialog.text.setPlainText(dialog.text.toPlainText().replace("<xv> + 1", "3"))
    user.press("OK")
    user.press("Discover", view)
    assert " 3 then" in view.session.proposals[0].rule.text


def test_typed_rules_and_priors_reach_the_fit_and_contradictions_are_reported(page, user):
    view = page(project())
    user.press("Priors", view)
    slope = user.dialog.rows[1]
    user.choose(slope.family, "uniform")
    for field, text in zip(slope.fields, "13", strict=True):
        user.type(field, text, enter=False)
    user.press("OK")
    assert view.session.setup.priors == (Prior("x", "uniform", 1, 3),)
    for text in ("increasing", "decreasing"):
        user.press("Add rule", view)
        user.choose(user.dialog.confidence, "Very high")
        user.type(user.dialog.text, text, enter=False)
        user.press("OK")
    assert {rule.confidence for rule in view.session.setup.rules} == {"very high"}
    user.press("Fit", view)
    assert "contradict each other" in view.verdict.sentence.text()


def test_classes_get_a_roc_curve_and_a_confusion_matrix(page, user):
    view = page(project({"x": X, "y": X + 3 * np.sin(9 * X)}))
    user.choose(view.model.model, "Two classes")
    user.type(view.model.classes, "y > 5")
    user.press("Fit", view)
    user.click(view.plots.tabs, view.plots.tabs.tabRect(2).center())
    assert any("AUC" in label for label in labels(view.plots.sides[0]))
    user.choose(view.tables.kind, "Confusion")
    assert sum(int(view.tables.figures.item(i, j).text()) for i in (0, 1) for j in (1, 2)) == len(X)


def test_fitted_curves_join_the_candidates_and_tables_export(page, user, tmp_path):
    view = page(
        project(
            {"x": X, "y": np.sin(X / 2) + 0.1 * np.sin(9 * X), "v": np.cos(9 * X)},
            model="spline",
            curves=("v",),
        )
    )
    user.press("Fit", view)
    user.click(view.plots.tabs, view.plots.tabs.tabRect(2).center())
    assert "Perfect agreement" in labels(view.plots.sides[0])
    user.press("Add to candidates", view)
    assert [len(response.candidates) for response in view.document.project.responses] == [1, 1]
    assert view.document.analysis.candidates[0].train.mse < 0.02
    user.press("Export", view.tables)
    user.give_file(tmp_path / "fit.csv")
    assert "v sigma" in (tmp_path / "fit.csv").read_text(encoding="utf-8-sig")


def test_cancel_drops_a_running_fit(page, user):
    view = page(project())
    view.verdict.fit.click()
    assert view.verdict.cancel.isVisible()
    view.verdict.cancel.click()
    user.wait()
    assert view.session.result is None
    assert view.verdict.fit.isEnabled()
