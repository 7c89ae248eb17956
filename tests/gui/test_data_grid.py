import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

TABLE = "x,y,catalyst\n" + "".join(f"{x},{-200 if x == 7 else 2 * x},{'AB'[x % 2]}\n" for x in range(1, 21))


@pytest.fixture
def source(user, tmp_path):
    (tmp_path / "lab.csv").write_text(TABLE)
    user.drop(tmp_path / "lab.csv")
    user.type(user.bench.bar.field, "2*x")
    return tmp_path / "lab.csv"


def click_cell(user, row, column):
    user.tab("Data")
    view = user.bench.plots.grid.view
    user.click(view.viewport(), view.visualRect(view.model().index(row, column)).center())
    return view


def uses(user):
    model = user.bench.plots.grid.model
    return [model.index(row, 0).data() for row in range(model.rowCount())]


def test_an_outlier_is_marked_but_kept_until_its_point_is_clicked(user, source):
    assert "Possible outlier" in [points.label for points in user.bench.plots.canvas.figure.points]
    assert user.column("MSE")["f1"] != "0"
    user.click_plot(7, -200)
    user.menu("Exclude row 7", start=QApplication.activePopupWidget())
    assert user.column("MSE")["f1"] == "0"


def test_a_cell_is_edited_and_a_bad_entry_is_refused(user, source):
    view = click_cell(user, 6, 2)
    for text in ("fourteen", "14"):
        user.key(view, Qt.Key.Key_F2)
        user.type(view.viewport().findChild(QLineEdit), text)
        assert (user.column("MSE")["f1"] == "0") == (text == "14")


def test_a_value_is_declared_missing_and_a_row_marked_for_testing(user, source):
    click_cell(user, 0, 2)
    user.menu("Declare", start=user.bench.plots.grid.columns.menu())
    user.type(user.dialog.findChild(QLineEdit), "-200")
    user.menu("Use row 1 for testing", start=user.bench.plots.grid.rows.menu())
    assert (uses(user)[0], uses(user)[6]) == ("test", "incomplete")
    assert user.column("Test MSE")["f1"] == user.column("MSE")["f1"] == "0"


def test_a_computed_column_follows_a_renamed_one(user, source):
    click_cell(user, 0, 1)
    user.press("Add column")
    user.type(user.dialog.findChild(QLineEdit), "T (K) = x + 273.15")
    click_cell(user, 0, 1)
    user.menu("Rename x", start=user.bench.plots.grid.columns.menu())
    user.type(user.dialog.findChild(QLineEdit), "load")
    assert user.column("Formula") == {"f1": "2*load"}
    assert user.document.project.data.table.column("T").values[0] == 274.15


def test_rows_are_filtered_coloured_and_split(user, source):
    user.type(user.bench.rows.filter, "x > 7")
    assert user.column("MSE")["f1"] == "0"
    user.choose(user.bench.rows.colour, "catalyst")
    assert {"catalyst A", "catalyst B"} <= {points.label for points in user.bench.plots.canvas.figure.points}
    user.choose(user.bench.rows.group, "A")
    assert len(user.document.analysis.study.rows.train) == 7
    user.type(user.bench.rows.filter, "x > 99")
    assert "No training row" in user.bench.rows.problem.text()


def test_reloading_keeps_formulas_and_exclusions_follow_their_rows(user, source):
    click_cell(user, 6, 1)
    user.menu("Exclude", start=user.bench.plots.grid.rows.menu())
    source.write_text(TABLE.replace("catalyst\n", "catalyst\n0,0,A\n"))
    user.press("Reload")
    assert uses(user).index("excluded") == 7
    assert user.column("MSE")["f1"] == "0"
    source.write_text("other,names\n1,2\n3,4\n")
    user.press("Reload")
    assert "no column 'y'" in user.dialog.text()
    assert len(uses(user)) == 21


def test_pasted_cells_fill_the_grid_and_a_reload_asks_before_undoing_them(user, source):
    view = click_cell(user, 6, 2)
    QApplication.clipboard().setText("14\r\n16\r\n")
    QTest.keyClick(view, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    user.press("Reload")
    user.press("Cancel")
    assert user.column("MSE")["f1"] == "0"
