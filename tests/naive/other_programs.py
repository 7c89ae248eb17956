"""Exported code, run by the programs it is meant for.

Each runner takes source files that define `predict_y(x, z)`, and the points to try. For each file it gives the
values at those points, NaN for a failure, then whether the self-check passed and whether the guard refused.
"""

import math
import os
import re
import shutil
import signal
import subprocess
import zipfile
from xml.sax.saxutils import escape

import numpy as np
import pytest

OUTSIDE = 1e6


def run(program, *arguments, folder):
    if not shutil.which(program):
        reason = f"{program} is not installed"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [program, *map(str, arguments)], cwd=folder, start_new_session=True, **pipes
    ) as process:
        try:
            output, errors = process.communicate(timeout=int(os.environ.get("EXPORT_TIMEOUT", 120)))
        except subprocess.TimeoutExpired:
            # LibreOffice waits for ever on a macro that does not compile, in a process of its own.
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == 0, (output + errors)[-3000:]
    return output


def _numbered(sources):
    """The files with names of their own, so that one program can hold them all."""
    return [
        text.replace("predict_y", f"predict_y{i}").replace("cs_", f"cs{i}_") for i, text in enumerate(sources)
    ]


def _table(output, sources):
    return np.array(output.split(), float).reshape(len(sources), -1)


def run_python(sources, points, folder):
    found = []
    for text in sources:
        module = {"__name__": "exported"}
        exec(text, module)  # noqa: S102
        predict = module["predict_y"]
        values = [predict(x, z) for x, z in points.tolist()]
        np.testing.assert_allclose(np.broadcast_to(predict(*points.T), len(values)), values, 1e-9, 1e-12)
        with pytest.raises(ValueError, match="x must be from"):
            predict(OUTSIDE, 0)
        found.append([*values, module["predict_y_check"](), 1])
    return np.array(found, float)


def run_c(sources, points, folder):
    rows = ", ".join(f"{{{x!r}, {z!r}}}" for x, z in points.tolist())
    calls = [
        f'for (k = 0; k < {len(points)}; k++) printf("%.17g ", predict_y{i}(p[k][0], p[k][1]));'
        f' printf("%d %d\\n", predict_y{i}_check(), !!isnan(predict_y{i}({OUTSIDE}, 0)));'
        for i in range(len(sources))
    ]
    main = [
        "#include <stdio.h>",
        f"int main(void) {{ int k; double p[][2] = {{{rows}}};",
        *calls,
        "return 0; }",
    ]
    (folder / "all.c").write_text("\n".join([*_numbered(sources), *main]), "utf-8")
    strict = "-std=c99", "-pedantic", "-Werror", "-Wcomment", "-Wtrigraphs", "-Wuninitialized"
    run("gcc", *strict, "all.c", "-o", "c.exe", "-lm", folder=folder)
    return _table(run(str(folder / "c.exe"), folder=folder), sources)


def run_fortran(sources, points, folder):
    indexes = range(len(sources))
    lines = ["program main", *(f"use predict_y{i}_module" for i in indexes), "implicit none"]
    lines += [
        f"double precision :: p(2, {len(points)}), outside",
        "open(1, file='points.txt')",
        "read(1, *) p",
    ]
    for i in indexes:
        lines += (
            f"outside = predict_y{i}({OUTSIDE}d0, 0d0)",
            f"print '(es26.17e3)', predict_y{i}(p(1, :), p(2, :))",
        )
        lines.append(f"print *, merge(1, 0, predict_y{i}_check()), merge(1, 0, outside /= outside)")
    np.savetxt(folder / "points.txt", points)
    (folder / "all.f90").write_text("\n".join([*_numbered(sources), *lines, "end program", ""]), "utf-8")
    run("gfortran", "-std=f2008", "all.f90", "-o", "fortran.exe", folder=folder)
    return _table(run(str(folder / "fortran.exe"), folder=folder), sources)


def run_octave(sources, points, folder):
    lines = ["p = load('points.txt');"]
    for i, text in enumerate(_numbered(sources)):
        (folder / f"predict_y{i}.m").write_text(text, "utf-8")
        lines.append(f"y = predict_y{i}(p(:, 1), p(:, 2)); assert(isreal(y)); fprintf('%.17g ', y);")
        lines.append(f"refused = 0; try, predict_y{i}({OUTSIDE}, 0); catch, refused = 1; end")
        lines.append(f"fprintf('%d %d\\n', predict_y{i}(), refused);")
    np.savetxt(folder / "points.txt", points)
    (folder / "everything.m").write_text("\n".join(lines))
    return _table(
        run("octave-cli", "--norc", "--quiet", "--no-history", "everything.m", folder=folder), sources
    )


def _office(*arguments, folder):
    profile = (folder / "profile").as_uri()
    run("soffice", f"-env:UserInstallation={profile}", "--headless", "--norestore", *arguments, folder=folder)


def run_vba(sources, points, folder):
    """In LibreOffice Basic's VBA mode."""
    modules = folder / "profile" / "user" / "basic" / "Standard"
    if not modules.is_dir():
        _office("--terminate_after_init", folder=folder)
    lines = ["Option VBASupport 1", "Option Explicit"]
    # Basic prints a fixed number of decimals, so small numbers are scaled up first.
    lines += "Function Shown(ByVal v As Double)", "Dim k", "k = 0", "Do While v <> 0 And Abs(v) < 1"
    lines += "v = v * 10", "k = k + 1", "Loop", 'Shown = Str(v) & IIf(k > 0, "e-" & k, "")', "End Function"
    for i, text in enumerate(_numbered(sources)):
        lines += (
            text.replace("Option Explicit", ""),
            f"Function Try{i}(x, z)",
            f'Try{i} = "nan"',
            "On Error GoTo failed",
        )
        lines += f"Try{i} = Shown(predict_y{i}(x, z))", "failed:", "End Function"
    x, z = (", ".join(map(repr, column)) for column in points.T.tolist())
    lines += "Sub Main", "Dim x, z, k", "On Error Resume Next", f"x = Array({x})", f"z = Array({z})"
    lines.append(f'Open "{folder / "vba.txt"}" For Output As #1')
    for i in range(len(sources)):
        lines += "For k = 0 To UBound(x)", f"Print #1, Try{i}(x(k), z(k))", "Next"
        lines += "k = 0", f"k = Abs(CInt(predict_y{i}_check()))"
        lines.append(f"Print #1, k, Abs(CInt(IsError(predict_y{i}({OUTSIDE}, 0))))")
    source = escape("\n".join([*lines, "Close #1", "End Sub"]))
    (modules / "Module1.xba").write_text(
        '<?xml version="1.0" encoding="UTF-8"?><script:module xmlns:script="http://openoffice.org/2000/script"'
        f' script:name="Module1" script:language="StarBasic">{source}</script:module>'
    )
    _office("macro:///Standard.Module1.Main", folder=folder)
    return _table((folder / "vba.txt").read_text(), sources)


def recalculated(path, folder):
    """The sheets of a workbook after LibreOffice has worked out every formula. The stored values are dropped."""
    from python_calamine import CalamineWorkbook

    with zipfile.ZipFile(path) as source, zipfile.ZipFile(folder / "bare.xlsx", "w") as bare:
        for name in source.namelist():
            bare.writestr(name, re.sub(rb"</f><v>[^<]*</v>", b"</f>", source.read(name)))
    _office("--convert-to", "xlsx", "--outdir", "recalculated", "bare.xlsx", folder=folder)
    with (folder / "recalculated" / "bare.xlsx").open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        }


def _finite(value):
    if not math.isfinite(value):
        raise OverflowError
    return value


_ST_FUNCTIONS = {
    name.upper(): getattr(math, name) for name in ("exp", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan")
}
_ST_FUNCTIONS |= {"LN": math.log, "LOG": math.log10, "EXPT": math.pow, "ABS": abs, "MIN": min, "MAX": max}
_ST_FUNCTIONS |= {"LREAL_TO_LINT": round, "LINT_TO_LREAL": float, "TRUE": True, "finite": _finite}
_ST_FUNCTIONS["LIMIT"] = lambda low, value, high: min(max(value, low), high)
_ST_WORDS = {"LREAL#": "", " = ": " == ", "<>": "!=", " AND ": " and ", " OR ": " or ", "NOT (": "not ("}


def _as_python(source):
    """Structured Text, statement by statement, with a fault wherever a controller might have one."""
    source = re.sub(r"\(\*.*?\*\)", "", source)
    for theirs, ours in _ST_WORDS.items():
        source = re.sub(re.escape(theirs).replace(r"\ ", r"\s+"), ours, source)
    for name, body in re.findall(r"(?s)FUNCTION (\w+) : \w+\n(.*?)END_FUNCTION", source):
        sections = {
            kind: re.findall(r"(\w+)(?=,| :)", names)
            for kind, names in re.findall(r"(?s)(VAR\w*)\n(.*?)END_VAR", body)
        }
        declared = {name, *(variable for names in sections.values() for variable in names)}
        assert len({variable.lower() for variable in declared}) == 1 + sum(map(len, sections.values()))
        yield f"def {name}({', '.join(sections.get('VAR_INPUT', ()))}):"
        depth = 1
        for part in re.split(r"(?<=;)|(?<=THEN)|(?<=ELSE)", body.rpartition("END_VAR")[2])[:-1]:
            word, _, rest = " ".join(part.split()).removesuffix(";").partition(" ")
            depth -= word in ("ELSIF", "ELSE", "END_IF")
            if rest.startswith(":="):
                assert word in declared
                yield " " * depth + f"{'_result' if word == name else word} = finite({rest[2:]})"
            elif word != "END_IF":
                yield (
                    " " * depth
                    + {"IF": "if", "ELSIF": "elif", "ELSE": "else"}[word]
                    + f" {rest.removesuffix('THEN')}:"
                )
                depth += 1
        yield f" return _result{''.join(f', {output}' for output in sections.get('VAR_OUTPUT', ()))}"


def simulate_structured_text(sources, points, folder):
    """No compiler for it is at hand, so this checks the statements' meaning and not a vendor's syntax."""

    def attempt(function, *inputs):
        try:
            return function(*inputs)
        except (ArithmeticError, ValueError):
            return math.nan, False

    found = []
    for text in sources:
        module = dict(_ST_FUNCTIONS)
        exec("\n".join(_as_python(text)), module)  # noqa: S102
        values = [attempt(module["predict_y"], x, z)[0] for x, z in points.tolist()]
        found.append(
            [
                *values,
                attempt(module["predict_y_check"]) is True,
                not attempt(module["predict_y"], OUTSIDE, 0)[1],
            ]
        )
    return np.array(found, float)
