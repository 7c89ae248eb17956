import csv
import os
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QSizeF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest

from curvesieve.core import bayes_examples
from curvesieve.core.analysis.analyser import analyse
from curvesieve.core.bayes.setup import BayesRule
from curvesieve.core.examples import gasification
from curvesieve.core.export import report, report_bayes
from curvesieve.core.figures.figure import Figure, Line, Points, Scale, upright_band
from curvesieve.core.project.bayes_edits import with_bayes
from curvesieve.core.project.file import save_project
from curvesieve.core.project.response import Candidate, Overruling
from curvesieve.core.project.view import View
from curvesieve.gui.exporting.paper import PAPER, PaperPlot
from curvesieve.gui.exporting.pictures import Format, Picture
from curvesieve.gui.exporting.reports import write_report
from tests.naive.other_programs import run


@pytest.fixture
def reader(user):
    user.open_example()
    return user


def rendered(path, folder):
    if path.suffix == ".svg":
        image = QImage(1000, 500, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            QSvgRenderer(str(path)).render(painter)
        return image
    if path.suffix == ".pdf":
        run("pdftoppm", "-r", "150", "-png", "-singlefile", path, "page", folder=folder)
        path = folder / "page.png"
    return QImage(str(path))


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_a_zoomed_curve_lies_where_the_axes_say_and_stays_inside_them(application, tmp_path, suffix):
    x, size, window = np.linspace(0, 10, 9000), Format(160, 80, 150), ((2, 6), (0, 30))
    figure = Figure(Scale("x (<m>)", 0, 10), Scale("y & z", 0, 100), (Line(x, x**2, 1, "<b>x</b>", 4),))
    Picture(figure, window, size).save(path := tmp_path / f"plot{suffix}")
    image, area = rendered(path, tmp_path), PaperPlot(figure, QSizeF(size.layout), window).area
    scale = image.width() / size.layout.width()

    def colour(x, y):
        across, down = area.left() + (x - 2) / 4 * area.width(), area.bottom() - y / 30 * area.height()
        return image.pixelColor(round(across * scale), round(down * scale))

    assert [colour(x, x**2) for x in (2.5, 4, 5.2)] == [PAPER.colour(1)] * 3
    assert colour(5.56, 5.56**2) == colour(3.3, 22) == QColor("white")
    assert path.stat().st_size < 40_000
    if suffix == ".svg":
        assert {"<b>x</b>", "x (<m>)", "y & z", "30"} <= {
            text.strip() for text in ElementTree.parse(path).getroot().itertext()
        }


def test_the_plot_is_saved_at_the_chosen_size(reader, tmp_path):
    reader.menu("File", "Export", "Plot")
    reader.type(reader.dialog.fields[2], "1", enter=False)
    reader.press("Save")
    assert "resolution" in reader.dialog.problem.text()
    reader.choose(reader.dialog.preset, "Slide")
    reader.press("Save")
    reader.give_file(tmp_path / "plot")
    assert QImage(str(tmp_path / "plot.png")).width() == 1920
    reader.menu("File", "Export", "Copy the plot")
    assert QGuiApplication.clipboard().image().width() == 1920


def test_a_table_waits_for_the_analysis_and_follows_the_screen(reader, tmp_path):
    reader.bench.table.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    reader.choose(reader.bench.status, "Rejected")
    reader.menu("File", "Export", "Table")
    reader.document.edit_response(
        "Add", reader.document.project.response.adding([Candidate("1/(t - 777)", "=1+1")])
    )
    reader.give_file(path := tmp_path / "table.csv")
    reader.until(path.exists)
    lines = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [line["Name"] for line in lines] == ["'=1+1", "H2 3", "H2 1", "H2 2"]
    assert float(lines[0]["MSE"]) == reader.document.analysis["=1+1"].train.mse


def test_both_tables_copy_numbers_in_the_users_locale(reader):
    def copied(view):
        view.setFocus()
        QTest.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
        reader.wait()
        return [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]

    usual = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    try:
        reader.select("H2 quartic")
        header, line = copied(reader.bench.table)
        assert (header[2], line[0], line[2][:6]) == ("MSE", "H2 quartic", "0,2256")
        reader.tab("Data")
        reader.bench.plots.grid.view.selectRow(0)
        (line,) = copied(reader.bench.plots.grid.view)
        assert "9,75" in line
    finally:
        QLocale.setDefault(usual)


def test_code_is_previewed_copied_and_saved(reader, tmp_path):
    reader.select("H2 2")
    reader.menu("File", "Export", "Formula")
    dialog = reader.dialog
    assert "REJECTED" in dialog.verdict.text()
    reader.click(dialog.tabs, dialog.tabs.tabRect(3).center())
    reader.press("Copy")
    text = dialog.preview.toPlainText()
    assert "#include <math.h>" in QGuiApplication.clipboard().text() == text
    reader.press("Save")
    reader.give_file(tmp_path / "model")
    assert (tmp_path / "model.c").read_text("utf-8") == text


def test_the_report_starts_with_the_recommendation_and_places_each_rejection(reader, tmp_path, qtlog):
    reader.menu("File", "Export", "Report")
    reader.give_file(tmp_path / "report")
    assert not [record for record in qtlog.records if "Timer" in record.message]
    text = run("pdftotext", "-layout", "report.pdf", "-", folder=tmp_path)
    parts = (
        "Trust “H2 quartic”",
        "\nData",
        "Plots",
        "Rejections",
        "t = 915.01",
        "t = 932.5",
        "Settings",
        "Signature",
    )
    start = 0
    for part in parts:
        start = text.index(part, start)


def test_the_report_and_the_plot_follow_the_bayesian_page(user, tmp_path, monkeypatch):
    user.window.show_project(bayes_examples.linear(), View(bayes=True))
    user.wait()
    result = user.bench.bayes.session.result
    monkeypatch.setattr(report_bayes, "fit_bayes", lambda *_: pytest.fail("the fit was made again"))
    user.menu("File", "Export", "Report")
    user.give_file(tmp_path / "report")
    text = run("pdftotext", "-layout", "report.pdf", "-", folder=tmp_path)
    slope = result.fits["with_rules"].parameters["x"]
    parts = "Use the fit without rules", "Linear in the inputs", "if x <= 4.85", "WAIC", "95 % of curves"
    start = 0
    for part in (*parts, f"{slope.low:.5g}", f"{slope.high:.5g}", "Fingerprint", "Signature"):
        start = text.index(part, start)
    user.menu("File", "Export", "Plot")
    user.press("Save")
    user.give_file(tmp_path / "plot.svg")
    assert "95 % of curves" in (tmp_path / "plot.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        ({}, None),
        ({"model": "spline", "rules": (BayesRule("y < 99"),)}, "y &lt; 99"),
        ({"model": "logistic", "class_condition": "H2 > 12"}, "ROC curve, without rules"),
        ({"model": "formula", "formula": "<b>"}, "The fit could not be made"),
    ],
)
def test_a_bayesian_fit_that_is_set_up_is_made_for_the_report(application, tmp_path, setup, expected):
    write_report(tmp_path / "r.html", analyse(with_bayes(gasification(), **setup)), View())
    page = (tmp_path / "r.html").read_text("utf-8")
    assert expected in page.partition("<h2>Bayesian fit</h2>")[2] if expected else "Bayes" not in page
    assert "<b>" not in page


def test_the_html_report_is_bounded_self_contained_and_keeps_text_as_text(application, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_LISTED", 5)
    monkeypatch.setattr(report, "MOST_DETAILED", 2)
    project, reason = gasification(), Overruling(False, "<script>no</script> $body")
    extra = [
        Candidate("a + b*t", "<b>x</b>", constants=(), overruling=reason),
        Candidate("t +", "<img src=x>"),
    ]
    project = project.with_response(replace(project.response.adding(extra), rules=("y <= 99",)))
    write_report(tmp_path / "r.html", analyse(project), View())
    page = (tmp_path / "r.html").read_text("utf-8")
    for text in (
        "&lt;b&gt;x&lt;/b&gt;",
        "&lt;script&gt;no&lt;/script&gt; $body",
        "y &lt;= 99",
        "5 of 6 candidates",
    ):
        assert text in page
    assert not re.search('<b>|<script|href=|<img(?![^>]* src="data:)', page)


def test_the_command_exports_without_a_screen(tmp_path):
    save_project(gasification(), tmp_path / "p.sieve")
    bare = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}

    def export(*words):
        command = [
            sys.executable,
            "-c",
            "import sys, curvesieve.gui.start as s; sys.exit(s.main())",
            "p.sieve",
            "--export",
        ]
        return subprocess.run([*command, *words], cwd=tmp_path, env=bare, capture_output=True, text=True)

    assert export("plot.png", "--plot", "residuals", "--width", "127", "--dpi", "100").returncode == 0
    assert QImage(str(tmp_path / "plot.png")).width() == 500
    refused = export("plot.gif")
    assert (refused.returncode, ".html" in refused.stderr) == (2, True)


def test_crowded_points_stay_black_over_a_band_in_a_pdf(application, tmp_path):
    x, y = np.random.default_rng(0).uniform(0, 1, (2, 60_000))
    crowd, band = Points(x / 5 + 0.4, y / 5 + 0.4, "text"), upright_band(0, 1, "muted")
    Picture(Figure(Scale("x", 0, 1), Scale("y", 0, 1), (), (crowd,), (band,))).save(tmp_path / "plot.pdf")
    image = rendered(tmp_path / "plot.pdf", tmp_path)
    assert image.pixelColor(round(image.width() * 0.53), round(image.height() * 0.46)).lightness() < 30
