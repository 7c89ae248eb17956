import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.reading import examine, read_pasted
from curvesieve.gui.importing.table_dialog import TableDialog
from curvesieve.gui.jobs import stop_all_jobs

LEFT = Qt.MouseButton.LeftButton
LOG = "Plant log\nx;y\n1;1,5\n2;-200\n3;Bad\n4;4,5\n"


@pytest.fixture
def settle(qtbot):
    return lambda dialog: qtbot.waitUntil(lambda: dialog.summary.text() != "Reading…")


@pytest.fixture
def open_dialog(qtbot, settle):
    def opened(source):
        dialog = TableDialog(source)
        qtbot.addWidget(dialog)
        dialog.show()
        settle(dialog)
        return dialog

    yield opened
    assert stop_all_jobs(5)


def test_guesses_and_skipped_cells_are_shown_and_the_table_is_returned(open_dialog, qtbot):
    dialog = open_dialog(LOG)
    controls = dialog.settings.controls
    assert controls["separator"].currentText() == "Automatic: Semicolon"
    assert controls["header_row"].text() == "Automatic: 2"
    assert "'Bad' is read as missing in line 5" in dialog.notes.toPlainText()
    assert dialog.table_view.model().index(0, 1).data() == "1.5"
    assert dialog.width() <= 1366
    assert dialog.height() <= 700
    qtbot.mouseClick(dialog.import_button, LEFT)
    assert (dialog.result(), dialog.table.rows, dialog.options) == (
        QDialog.DialogCode.Accepted,
        4,
        ReadOptions(),
    )


def test_the_preview_follows_typing_and_enter_does_not_import(open_dialog, qtbot, settle):
    dialog = open_dialog(LOG)
    controls = dialog.settings.controls
    qtbot.keyClicks(controls["missing"], "-200")
    assert not dialog.import_button.isEnabled()
    qtbot.keyClick(controls["first_row"], Qt.Key.Key_Up)
    settle(dialog)
    assert [dialog.table_view.model().index(0, column).data() for column in (0, 1)] == ["2", "–"]
    controls["missing"].setFocus()
    qtbot.keyClick(controls["missing"], Qt.Key.Key_Return)
    assert dialog.isVisible()
    qtbot.mouseClick(dialog.import_button, LEFT)
    assert dialog.options == ReadOptions(first_row=4, missing=("-200",))
    assert read_pasted(LOG, dialog.options).rows == dialog.table.rows == 3


def test_a_row_is_marked_by_mouse_and_all_can_be_undone(open_dialog, qtbot, settle):
    dialog = open_dialog(LOG)
    dialog.tabs.setCurrentIndex(1)
    view = dialog.source_view
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(3, 0)).center())
    qtbot.mouseClick(dialog.row_buttons["skip_rows"], LEFT)
    settle(dialog)
    assert dialog.summary.text() == "3 rows, 2 columns"
    assert view.model().headerData(3, Qt.Orientation.Vertical) == "4  skipped"
    qtbot.mouseClick(dialog.reset_button, LEFT)
    settle(dialog)
    assert (dialog.summary.text(), dialog.settings.controls["skip_rows"].text()) == ("4 rows, 2 columns", "")


def test_ambiguous_columns_are_asked_about_one_by_one(open_dialog, qtbot, settle):
    dialog = open_dialog("day;flow\n03/04/2024;1,234\n")
    for value in ("03/04/2024", "1,234"):
        assert value in dialog.message.text()
        assert "--" not in dialog.message.text()
        qtbot.mouseClick(dialog.answers.itemAt(1).widget(), LEFT)
        settle(dialog)
    assert not dialog.banner.isVisible()
    qtbot.mouseClick(dialog.import_button, LEFT)
    assert [column.values[0] for column in dialog.table.columns] == [45355, 1.234]


def test_another_block_is_chosen_from_the_list(open_dialog, qtbot, settle):
    dialog = open_dialog("x,y\n1,2\n2,3\n\na,b,c\n3,4,5\n4,5,6\n")
    for _ in range(2):
        qtbot.keyClick(dialog.settings.controls["block"], Qt.Key.Key_Down)
    settle(dialog)
    assert dialog.summary.text() == "2 rows, 3 columns"


def test_a_failure_is_explained_in_plain_text_and_cannot_be_imported(open_dialog, tmp_path):
    (tmp_path / "page.csv").write_text("<b>no table</b>")
    dialog = open_dialog(tmp_path / "page.csv")
    assert "<b>no table</b>" in dialog.message.text()
    assert dialog.message.textFormat() == Qt.TextFormat.PlainText
    dialog.accept()
    assert dialog.isVisible()
    assert dialog.table is None


def test_a_reading_made_beforehand_is_shown_at_once(qtbot):
    dialog = TableDialog(LOG, reading=examine(LOG))
    qtbot.addWidget(dialog)
    assert dialog.summary.text() == "4 rows, 2 columns"
