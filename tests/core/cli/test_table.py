import json

from curvesieve.core.cli.main import main


def test_json_holds_each_kind_of_column_with_null_for_missing_values(tmp_path, capsys):
    path = tmp_path / "log.csv"
    path.write_text("day;t (°C);cat\n03/04/2024;1,234;Ni\n04/04/2024;-200;\n", encoding="utf-8")
    assert (
        main(["table", str(path), "--json", "--date-order", "dmy", "--decimal", "comma", "--missing=-200"])
        == 0
    )
    result = json.loads(capsys.readouterr().out)
    assert result["rows"] == 2
    assert [(c["name"], c["unit"], c["kind"], c["values"]) for c in result["columns"]] == [
        ("day", "", "datetime", ["2024-04-03", "2024-04-04"]),
        ("t", "°C", "number", [1.234, None]),
        ("cat", "", "text", ["Ni", None]),
    ]


def test_text_shows_the_first_rows_and_the_notes(tmp_path, capsys):
    (tmp_path / "log.csv").write_text("Title\nx,y\n" + "1,2.5\n" * 30)
    assert main(["table", str(tmp_path / "log.csv")]) == 0
    out = capsys.readouterr().out
    assert out.count("2.5") == 20
    assert "30 rows" in out
    assert "Line 1, above the table" in out


def test_an_unusable_file_gives_status_2(tmp_path, capsys):
    assert main(["table", str(tmp_path / "none.csv")]) == 2
    assert "none.csv" in capsys.readouterr().err
