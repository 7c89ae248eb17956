"""Engineering curves with known constants, and seeded noisy measurements of them."""

import numpy as np

from curvesieve.core.fitting.constants import Constant
from curvesieve.core.fitting.equation import read_equation
from curvesieve.core.fitting.fit import fit
from curvesieve.core.formulas.formula import Scope
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble

# The formula, its constants, and each input's range; a third entry "log" spaces it by decades.
# fmt: off
CURVES = {
    "Arrhenius": ("a*exp(-E/(8.314*(t + 273.15)))", {"a": 1e13, "E": 1e5}, {"t": (20, 120)}),
    "Arrhenius, all in the exponent": ("exp(a - E/(8.314*t))", {"a": 30, "E": 2.5e5}, {"t": (900, 1100)}),
    "modified Arrhenius": ("a*t^n*exp(-E/t)", {"a": 2e8, "n": 1.5, "E": 1700}, {"t": (300, 2500)}),
    "Antoine": ("10^(A - B/(t + C))", {"A": 8.07, "B": 1730, "C": 233}, {"t": (1, 100)}),
    "Antoine in kelvin": ("exp(A - B/(t + C))", {"A": 23.2, "B": 3816, "C": -46}, {"t": (284, 441)}),
    "DIPPR 101": ("exp(A + B/t + C*ln(t) + D*t^2)", {"A": 73.6, "B": -7258, "C": -7.3, "D": 4.2e-6},
                  {"t": (274, 640)}),
    "Wagner": ("22064*exp((a*(1 - t/647.1) + b*(1 - t/647.1)^1.5 + c*(1 - t/647.1)^3)*647.1/t)",
               {"a": -7.76, "b": 1.46, "c": -2.78}, {"t": (280, 640)}),
    "Rackett": ("a/b^(1 + (1 - t/c)^0.28)", {"a": 1.6, "b": 0.27, "c": 640}, {"t": (180, 500)}),
    "Aly-Lee": ("a + b*((c/t)/sinh(c/t))^2 + d*((f/t)/cosh(f/t))^2",
                {"a": 33363, "b": 26790, "c": 2610, "d": 8896, "f": 1169}, {"t": (100, 2270)}),
    "WLF": ("-a*(t - 373)/(b + t - 373)", {"a": 17.4, "b": 51.6}, {"t": (373, 473)}),
    "Vogel": ("a*exp(b/(t - c))", {"a": 2.4e-5, "b": 570, "c": 140}, {"t": (273, 373)}),
    "Langmuir in pascal": ("q*K*p/(1 + K*p)", {"q": 3e-3, "K": 2e-6}, {"p": (0, 5e6)}),
    "Toth": ("q*p/(b + p^n)^(1/n)", {"q": 5, "b": 12, "n": 0.6}, {"p": (1, 1e4, "log")}),
    "Carreau-Yasuda": ("c + (a - c)*(1 + (l*g)^m)^((n - 1)/m)",
                       {"a": 0.16, "c": 0.0035, "l": 8.2, "m": 0.64, "n": 0.21}, {"g": (1e-3, 1e4, "log")}),
    "Carreau": ("a*(1 + (l*g)^2)^((n - 1)/2)", {"a": 2e4, "l": 0.3, "n": 0.35}, {"g": (0.01, 1e3, "log")}),
    "Hill in molar": ("b + a*c^n/(K^n + c^n)", {"a": 90, "b": 5, "K": 3e-8, "n": 2.2},
                      {"c": (1e-10, 1e-5, "log")}),
    "Gompertz with lag": ("A*exp(-exp(mu*e/A*(lag - t) + 1))", {"A": 320, "mu": 25, "lag": 4},
                          {"t": (0, 40)}),
    "logistic in years": ("K/(1 + A*exp(-r*(t - 1900)))", {"K": 3e8, "A": 60, "r": 0.06},
                          {"t": (1900, 2020)}),
    "step in timestamps": ("a + b*tanh((t - m)/w)", {"a": 50, "b": 8, "m": 1.70001e9, "w": 5e3},
                           {"t": (1.7e9, 1.70004e9)}),
    "damped wave": ("c + a*exp(-k*t)*sin(w*t + p)", {"a": 2, "c": 5, "k": 0.3, "w": 4, "p": 1},
                    {"t": (0, 10)}),
    "wave by period": ("c + a*cos(2*pi*(t - s)/P)", {"a": 12, "c": 10, "s": 200, "P": 365}, {"t": (0, 1500)}),
    "two waves": ("a*sin(u*t) + b*cos(v*t)", {"a": 1, "b": 0.5, "u": 310, "v": 940}, {"t": (0, 0.04)}),
    "second-order step": ("K*(1 - exp(-z*w*t)*sin(w*sqrt(1 - z^2)*t + acos(z))/sqrt(1 - z^2))",
                          {"K": 3, "z": 0.25, "w": 0.02}, {"t": (0, 1000)}),
    "dead time": ("K*(1 - exp(-max(t - d, 0)/tau))", {"K": 4, "d": 33, "tau": 60}, {"t": (0, 300)}),
    "broken line": ("if(t < k, a + b*t, a + b*k + c*(t - k))", {"a": 1, "b": 2, "c": -1, "k": 4.2},
                    {"t": (0, 10)}),
    "two peaks": ("a*exp(-((t - m)/w)^2) + b/(1 + ((t - n)/v)^2) + c",
                  {"a": 3, "m": 1590, "w": 25, "b": 2, "n": 1350, "v": 40, "c": 0.3}, {"t": (1100, 1800)}),
    "diode": ("a*(exp(v/b) - 1)", {"a": 1e-12, "b": 0.04}, {"v": (0.3, 0.7)}),
    "Planck": ("a/(l^5*(exp(b/l) - 1))", {"a": 3.7e-16, "b": 2.5e-6}, {"l": (2e-7, 3e-6)}),
    "Lennard-Jones": ("4*a*((s/r)^12 - (s/r)^6)", {"a": 1.65e-21, "s": 3.0e-10}, {"r": (3.3e-10, 8e-10)}),
    "Morse": ("D*(1 - exp(-a*(r - s)))^2", {"D": 4.7, "a": 1.9, "s": 0.74}, {"r": (0.5, 3)}),
    "van der Waals": ("2494/(v - b) - a/v^2", {"a": 0.364, "b": 4.3e-5}, {"v": (8e-5, 1e-3)}),
    "weir": ("a*(h - d)^n", {"a": 1.8, "d": 80, "n": 1.5}, {"h": (101, 140)}),
    "drag": ("24/r*(1 + a*r^b) + c/(1 + d/r)", {"a": 0.18, "b": 0.646, "c": 0.425, "d": 6880},
             {"r": (10, 2e5, "log")}),
    "Haaland": ("1/(a*log10(b + c/r))^2", {"a": 1.8, "b": 1e-4, "c": 6.9}, {"r": (4e3, 1e7, "log")}),
    "dispersion": ("a/sqrt(t)*exp(-P*(tau - t)^2/(4*tau*t))", {"a": 5, "P": 20, "tau": 300}, {"t": (30, 900)}),
    "compound growth": ("a*b^t", {"a": 100, "b": 0.9}, {"t": (0, 30)}),
    "diffusion": ("a*erfc(s/(2*sqrt(D*3600)))", {"a": 1.2, "D": 2e-11}, {"s": (0, 1e-3)}),
    "van Genuchten": ("r + (s - r)/(1 + (a*h)^n)^(1 - 1/n)", {"r": 0.07, "s": 0.43, "a": 0.036, "n": 1.6},
                      {"h": (1, 1.5e4, "log")}),
    "Wilson": ("-u*ln(u + a*(1 - u)) - (1 - u)*ln(1 - u + b*u)", {"a": 0.17, "b": 0.6}, {"u": (0.02, 0.98)}),
    "Nusselt": ("a*Re^m*Pr^n", {"a": 0.023, "m": 0.8, "n": 0.4},
                {"Re": (1e4, 1e6, "log"), "Pr": (0.7, 160, "log")}),
    "rate law": ("k*exp(-E/(8.314*t))*a^m*b^n", {"k": 4e9, "E": 8e4, "m": 1.2, "n": 0.5},
                 {"t": (330, 380), "a": (0.1, 2), "b": (10, 300)}),
    "Hougen-Watson": ("(k*p - r/K)/(1 + a*h + b*p + c*r)",
                      {"k": 1.25, "K": 1.19, "a": 0.063, "b": 0.04, "c": 0.11},
                      {"h": (100, 470), "p": (80, 300), "r": (10, 120)}),
    "Langmuir with temperature": ("q*b*exp(H/(8.314*t))*p/(1 + b*exp(H/(8.314*t))*p)",
                                  {"q": 4, "b": 1e-10, "H": 3.2e4},
                                  {"t": (280, 360), "p": (1e3, 1e6, "log")}),
    "batch conversion": ("1 - exp(-k*exp(-E/(8.314*t))*s)", {"k": 1e8, "E": 7e4},
                         {"t": (320, 380), "s": (60, 3600)}),
}
# fmt: on


def measure(name, seed, rows=40, noise=0.01):
    """The formula, noisy rows of it with the constants varied a little, and the true curve at the rows."""
    text, constants, ranges = CURVES[name]
    random = np.random.default_rng(seed)
    formula = read_equation(text, Scope([*ranges, "y"], "y"))
    inputs = {}
    for column, (low, high, *log) in ranges.items():
        values = (np.geomspace if log else np.linspace)(low, high, rows, dtype=float)
        inputs[column] = random.permutation(values) if inputs else values
    varied = {
        key: value * (1 if value > 1e9 else random.uniform(0.9, 1.1)) for key, value in constants.items()
    }
    truth = evaluate(assemble(formula.tree, formula.inputs, formula.constants), inputs | varied)
    response = truth + noise * np.ptp(truth) * random.standard_normal(rows)
    return formula, Sample(inputs, response, np.arange(rows)), truth, varied


def is_found(name, seed, noise):
    """Whether a fit without starts is as close as one that starts from the true constants."""
    formula, sample, truth, true = measure(name, seed, noise=noise)
    squares = []
    for constants in ((), [Constant(*pair) for pair in true.items()]):
        curve = evaluate(
            assemble(fit(formula, sample, constants).formula.tree, formula.inputs), sample.inputs
        )
        squares.append(np.mean((curve - sample.response) ** 2) / np.ptp(truth) ** 2)
    return bool(squares[0] <= 1.001 * squares[1] + 1e-20)
