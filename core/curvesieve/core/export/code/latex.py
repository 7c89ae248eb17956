"""An equation for a LaTeX document that loads amsmath."""

import re
import textwrap

from curvesieve.core.digits import SUPERSCRIPTS
from curvesieve.core.export.code.handover import Handover
from curvesieve.core.export.code.language import Code, in_ascii
from curvesieve.core.export.plain_text import printable
from curvesieve.core.formulas.latex import equation_terms, name_latex, to_latex
from curvesieve.core.formulas.tree import Number

_LETTERS_PER_LINE = 54
_GREEK = re.compile("[α-ξπρσ-ωΓΔΘΛΞΠΣΦΨΩ]")
_SPECIAL = {sign: f"\\{sign}" for sign in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "°": r"\ensuremath{{}^\circ}",
    "µ": r"\ensuremath{\mu}",
    "·": r"\ensuremath{\cdot}",
    "⁻": r"\textsuperscript{-}",
    **{raised: rf"\textsuperscript{{{digit}}}" for digit, raised in enumerate(SUPERSCRIPTS)},
    **{lowered: rf"\textsubscript{{{digit}}}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")},
}


class Latex:
    def code(self, handover: Handover, stem: str = "") -> Code:
        response = handover.response
        first, *terms = equation_terms(handover.formula.tree)
        lines = [f"{name_latex(response.identifier)} = {{}} & {first}"]
        for term in terms:
            if _printed_length(lines[-1] + term) > _LETTERS_PER_LINE:
                lines.append("&")
            lines[-1] += f" {term}"
        lines += [
            rf"& \text{{with ${name_latex(response.identifier)}$ in {_as_text(response.unit)}}}"
        ] * bool(response.unit)
        for axis in handover.axes:
            low, high = (to_latex(Number(end)) for end in (axis.low, axis.high))
            unit = rf"\ \text{{{_as_text(axis.unit)}}}" * bool(axis.unit)
            lines.append(rf"& \text{{for }} {low} \le {name_latex(axis.name)} \le {high}{unit}")
        notes = [*handover.notes({a.name: a.name for a in handover.axes}), "It needs the package amsmath."]
        plain = map(printable, notes)
        comments = [f"% {line}" for note in plain for line in textwrap.wrap(note, 98, subsequent_indent="  ")]
        # pdfLaTeX knows Greek letters only by name.
        body = _GREEK.sub(
            lambda letter: "\\ensuremath{\\" + in_ascii(letter[0]) + "}", " \\\\\n  ".join(lines)
        )
        equation = [r"\begin{equation}", r"\begin{aligned}", f"  {body}", r"\end{aligned}", r"\end{equation}"]
        return Code("\n".join([*comments, *equation, ""]), tuple(notes))


def _as_text(text: str) -> str:
    return "".join(_SPECIAL.get(c, c) for c in printable(text))


def _printed_length(latex: str) -> int:
    return len(re.sub(r"\\(?:left|right|mathrm|frac)|[{}^_ ]|(?<=\\)[a-z]+", "", latex))
