import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QComboBox, QDialog

from curvesieve.core.tables.building import table_from_columns
from curvesieve.gui.importing.formula_dialog import FormulaDialog
from curvesieve.gui.jobs import stop_all_jobs

LEFT = Qt.MouseButton.LeftButton
t = np.array([1.0, 2.0, 3.0, 4.0])
TABLE = table_from_columns({"p (bar)": [3, 1, 4, 1], "t (°C)": t, "H2": 2 * t + [1, -1, 1, -1]})
HALL_OF_FAME = 'Complexity,Loss,Equation\n1,4.0,"5.0"\n3,1.0,"x0 * 2.0"\n4,1.0,"twice(x0)"'


def settle(dialog, qtbot):
    qtbot.waitUntil(lambda: dialog.summary.text() != "Reading…", timeout=30_000)


@pytest.fixture
def open_dialog(qtbot):
    def opened(text, definitions=()):
        qtbot.addWidget(dialog := FormulaDialog(text, "models.txt", TABLE, "H2", None, definitions))
        dialog.open()
        settle(dialog, qtbot)
        return dialog

    yield opened
    assert stop_all_jobs(5)


def cells(model, row):
    return [model.index(row, column).data() for column in range(model.columnCount())]


def imported(dialog, qtbot):
    qtbot.mouseClick(dialog.import_button, LEFT)
    assert dialog.result() == QDialog.DialogCode.Accepted
    return [formula.text for formula in dialog.formulas]


def test_a_proposal_is_confirmed_a_function_defined_and_a_formula_left_out(open_dialog, qtbot):
    dialog = open_dialog(HALL_OF_FAME, ["old(x) = x"])
    assert dialog.dialect.currentText() == "Automatic: PySR"
    assert cells(dialog.variable_list, 0) == ["x0", "▾ t (proposed)"]
    assert cells(dialog.formula_list, 1) == ["Complexity 3", "t*2", "1", "✓ 1"]
    assert "Confirm" in dialog.import_button.text()
    assert dialog.width() <= 1366
    assert dialog.height() <= 700

    view = dialog.formula_view
    box = view.visualRect(dialog.formula_list.index(0, 0))
    qtbot.mouseClick(view.viewport(), LEFT, pos=QPoint(box.left() + 10, box.center().y()))
    assert dialog.functions.toPlainText() == "twice(a) = "
    qtbot.keyClicks(dialog.functions, "2*a")
    assert not dialog.import_button.isEnabled()
    settle(dialog, qtbot)
    assert imported(dialog, qtbot) == ["t*2", "2*t"]
    assert dialog.definitions == ("old(x) = x", "twice(a) = 2*a")


def test_another_column_can_be_chosen_and_the_loss_then_differs(open_dialog, qtbot):
    dialog = open_dialog(HALL_OF_FAME)
    view = dialog.variable_view
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(dialog.variable_list.index(0, 1)).center())
    qtbot.keyClick(view.findChild(QComboBox), Qt.Key.Key_Up)
    settle(dialog, qtbot)
    assert cells(dialog.formula_list, 1)[3].startswith("≠")
    assert "reproduced with x0 = t" in dialog.message.text()
    assert imported(dialog, qtbot) == ["5", "p*2"]


def test_an_open_dialect_must_be_answered(open_dialog, qtbot):
    dialog = open_dialog("=-t^2")
    assert not dialog.import_button.isEnabled()
    excel = dialog.answers.itemAt(1).widget()
    assert "Excel" in excel.text()
    qtbot.mouseClick(excel, LEFT)
    settle(dialog, qtbot)
    assert dialog.dialect.value == "excel"
    assert imported(dialog, qtbot) == ["(-t)^2"]


def test_a_bad_definition_is_explained_and_blocks_the_import(open_dialog, qtbot):
    dialog = open_dialog("t\ng(t)")
    qtbot.keyClicks(dialog.functions, "g(a)")
    settle(dialog, qtbot)
    assert "itself" in dialog.message.text()
    assert not dialog.import_button.isEnabled()


def test_many_formulas_are_chosen_all_at_once_and_cancelling_returns_none(open_dialog, qtbot):
    dialog = open_dialog("\n".join(f"{i}*t" for i in range(10_000)))
    qtbot.mouseClick(dialog.none_button, LEFT)
    assert not dialog.import_button.isEnabled()
    qtbot.mouseClick(dialog.all_button, LEFT)
    assert dialog.summary.text() == "10,000 of 10,000 chosen"
    dialog.reject()
    assert dialog.formulas == []
