import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from curvesieve.core.examples import EXAMPLES


def test_from_opening_a_file_to_the_exported_table(user, shared_data, tmp_path):
    user.press("Open data")
    user.give_file(shared_data / "gasification" / "train.csv")
    user.choose(user.bench.columns.response, "CO2")
    user.choose(user.bench.rows.test, "From a file")
    user.give_file(shared_data / "gasification" / "test.csv")
    user.type(user.bench.bar.field, "logm(-0.060511474*t^2+44.81684*t)+2.0503674")
    user.type(user.bench.bar.field, "logm10(t*exp(sin(t+0.6718609)))^2")
    assert user.column("Entropy rank") == {"f1": "1", "f2": "2"}
    assert set(user.curves()) == {"f1", "f2"}
    user.menu("File", "Export", "Table")
    user.give_file(tmp_path / "scores.csv")
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as file:
        first, second = csv.DictReader(file)
    assert float(first["Test MSE"]) == pytest.approx(0.198549593, rel=1e-6)
    assert float(second["SampEn"]) == pytest.approx(0.0235252432, rel=1e-6)


def test_from_the_first_screen_to_a_report_in_five_clicks(user, tmp_path):
    (data := tmp_path / "drying.csv").write_text(
        "t (min),w (%)\n0,40\n5,26.8\n10,18.1\n20,8.2\n30,3.6\n45,1.1\n"
    )
    user.press("Open data")
    user.give_file(data)
    user.press("Try the library")
    user.press("Report")
    user.give_file(tmp_path / "report.html")
    assert f"Trust “{user.document.analysis.best.name}”" in (tmp_path / "report.html").read_text("utf-8")


def test_each_keystroke_updates_the_row_and_an_error_is_underlined(user):
    user.open_example()
    bar = user.bench.bar
    user.type(bar.field, "t/7", enter=False)
    before = user.column("MSE")["f5"]
    QTest.keyClicks(bar.field, "0")
    user.wait()
    assert float(user.column("MSE")["f5"]) < float(before)
    assert user.curves()["f5"].exact(700) == 10
    QTest.keyClicks(bar.field, " + sinn(t)")
    user.wait()
    assert bar.field.fault == (7, 11)
    assert "Did you mean 'sin'" in bar.hint.text()
    user.key(bar.field, Qt.Key.Key_Escape)
    assert "f5" not in user.column("MSE")
    assert not user.window.saving.is_modified


def test_completion_finishes_a_function(user):
    user.open_example()
    user.type(user.bench.bar.field, "2*sq", enter=False)
    user.key(user.bench.bar.field.choices.popup(), Qt.Key.Key_Tab)
    assert user.bench.bar.field.text() == "2*sqrt("


def test_formulas_are_edited_hidden_removed_and_brought_back(user):
    user.open_example()
    user.select("H2 2")
    user.type(user.bench.bar.field, "12")
    assert user.column("PCC")["H2 2"] == "undefined"
    user.select("H2 1", on_box=True)
    assert "H2 1" not in user.curves()
    user.select("H2 3")
    user.press("Remove")
    assert list(user.column("Name")) == ["H2 1", "H2 2", "H2 quartic"]
    for _ in range(3):
        user.menu("Edit", "Undo")
    assert len(user.curves()) == 4
    assert user.column("PCC")["H2 2"] == "0.9996"


def test_the_table_follows_step_m_r_and_range(user):
    user.open_example()
    grid, seen = user.bench.entropy_grid, [user.column("ApEn")["H2 1"]]
    user.type(grid.step, "0.001")
    assert (grid.points.text(), user.column("ApEn")["H2 1"]) == ("350001", "0.004282")
    user.type(grid.points, "35001")
    for change in (
        lambda: user.key(grid.m, Qt.Key.Key_Up),
        lambda: user.type(grid.r, "0,1"),
        lambda: user.type(user.bench.ranges.fields["t"][1], "800"),
    ):
        change()
        seen.append(user.column("ApEn")["H2 1"])
    assert len(set(seen)) == 4


def test_a_refused_grid_or_range_is_explained_in_place_and_changes_nothing(user):
    user.open_example()
    project = user.document.project
    user.type(user.bench.entropy_grid.points, "1e12")
    user.type(user.bench.ranges.fields["t"][0], "1200")
    assert "limits" in user.bench.entropy_grid.problem.text()
    assert "empty" in user.bench.ranges.problem.text()
    assert user.document.project is project
    user.type(user.bench.ranges.fields["t"][1], "1300")
    assert user.bench.plots.canvas.figure.x.low == pytest.approx(1197)


def test_dropped_data_and_formulas_open_together(user):
    user.drop(EXAMPLES / "gasification_h2.txt", EXAMPLES / "gasification.csv")
    assert list(user.column("Name")) == ["H2 1", "H2 2", "H2 3"]


def test_pasted_cells_start_a_project_and_pasted_lines_become_formulas(user):
    QApplication.clipboard().setText("x\ty\n1\t2,5\n10\t3,5\n100\t4,5\n1000\t5,5\n")
    user.press("Paste cells")
    QApplication.clipboard().setText("2.5 + log10(x)\n2.5*x^0.1\n")
    QTest.keyClick(user.bench.bar.field, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert float(user.column("MSE")["f1"]) < 1e-20
    assert user.bench.plots.canvas.figure.x.logarithmic
    user.click(user.bench.ranges.fields["x"][2])
    user.click(user.bench.plots.log_y)
    figure = user.bench.plots.canvas.figure
    assert (figure.x.logarithmic, figure.y.logarithmic) == (False, True)


@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 40])
def test_an_unusable_file_is_explained_and_loses_nothing(user, tmp_path, content):
    user.open_example()
    project = user.document.project
    (tmp_path / "bad.csv").write_bytes(content)
    user.drop(tmp_path / "bad.csv")
    assert isinstance(user.dialog, QMessageBox)
    assert "bad.csv" in user.dialog.text()
    assert user.document.project is project


def test_zooming_resamples(user):
    user.open_example()
    canvas = user.bench.plots.canvas
    canvas.zoom_to((900, 900.001), (8, 17))
    user.wait()
    x = user.curves()["H2 1"].x
    assert np.count_nonzero((x >= 900) & (x <= 900.001)) > canvas.width()
    user.click(user.bench.plots.whole)
    assert user.curves()["H2 1"].x[0] < 750


def test_the_cursor_reads_out_a_curve_and_a_click_selects_it(user):
    user.open_example()
    user.select("H2 1", on_box=True)
    user.click_plot(850, user.curves()["H2 quartic"].exact(850))
    assert user.bench.details.name.text() == "H2 quartic"
    canvas = user.bench.plots.canvas
    canvas.scene().sigMouseMoved.emit(canvas.mapToScene(canvas.place_of(850, 9)))
    assert "H2 quartic: 13.9" in user.bench.plots.read_out.text()


def test_sorting_and_filtering_the_table(user):
    user.open_example()
    header = user.bench.table.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(4) + 30, 10))
    assert list(user.column("Name")) == ["H2 2", "H2 1", "H2 quartic", "H2 3"]
    user.type(user.bench.search, "LOGM2")
    assert list(user.column("Name")) == ["H2 2", "H2 3"]


@pytest.mark.parametrize("name", ["Residuals", "Predicted", "Trade-off", "Recurrence"])
def test_every_plot_paints_something(user, name):
    user.open_example()
    user.tab(name)
    image = user.bench.plots.canvas.grab().toImage()
    assert (
        len(
            {
                image.pixel(x, y)
                for x in range(60, image.width(), 3)
                for y in range(30, image.height() - 50, 3)
            }
        )
        > 8
    )


def test_a_pysr_file_finds_its_response_and_its_columns_from_the_stated_losses(user, shared_data):
    folder = shared_data / "formulas"
    user.drop(folder / "pairs" / "simfhe.csv")
    user.press("Import formulas")
    user.give_file(folder / "pysr" / "simfhe_v1_hall_of_fame.csv")
    user.press("Import for total_cycles")
    user.press("Confirm columns")
    analysis = user.document.analysis
    assert set(analysis.project.response.inputs) == {"funits", "logq", "dnum", "cache_size"}
    stated = [row.candidate.stated_loss for row in analysis.candidates]
    assert [row.train.mse for row in analysis.candidates] == pytest.approx(stated, rel=1e-4)
