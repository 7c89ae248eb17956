"""Known engineering curves, and sparse campaigns on them.

The search was tuned on `TUNING` only. Each line is: name | formula in x | low | high | `log` for settings in
geometric steps. A star marks a curve whose form is in the equation library.
"""

import zlib
from dataclasses import dataclass

import numpy as np

from curvesieve.core.formulas.parser import parse
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble

SETTINGS, REPLICATES, NOISE = 8, 3, 0.01

_TUNING = """
*Arrhenius rate | 3e7*exp(-7200/x) | 300 | 380
*Antoine, water | 10^(8.07131 - 1730.63/(233.426 + x)) | 10 | 100
*Langmuir isotherm | 4.2*0.8*x/(1 + 0.8*x) | 0.2 | 10
*Freundlich isotherm | 2.3*x^0.42 | 0.5 | 40
*Haldane growth | 0.9*x/(12 + x + x^2/60) | 2 | 150
*Logistic growth | 8/(1 + exp(-0.45*(x - 11))) | 0 | 24
*Gaussian peak | 5*exp(-((x - 6.8)/1.3)^2/2) | 4 | 10
*Newton cooling | 22 + 68*exp(-0.07*x) | 0 | 50
*Step response | 12*(1 - exp(-0.23*x)) | 0.5 | 15
*Series intermediate | 1.6*(exp(-0.15*x) - exp(-0.5*x)) | 0 | 16
*Avrami conversion | 1 - exp(-(x/30)^2.6) | 4 | 60
*Sutherland viscosity | 1.458e-6*x^1.5/(x + 110.4) | 200 | 1200
*Herschel-Bulkley stress | 14 + 3.1*x^0.55 | 1 | 200
*Carreau viscosity | 900*(1 + (0.4*x)^2)^(-0.3) | 0.1 | 300 | log
*Van Deemter plate height | 0.9 + 2.2/x + 0.35*x | 0.8 | 9
*Pump head | 48 + 0.05*x - 0.004*x^2 | 0 | 90
*Hill binding | 100*x^2.7/(26^2.7 + x^2.7) | 5 | 90
*Watson latent heat | 52*(1 - x/647)^0.38 | 300 | 620
*BET isotherm | 1.8*60*x/((1 - x)*(1 + 59*x)) | 0.05 | 0.7
*Second-order batch | 2/(1 + 0.18*x) | 0 | 30
*Ergun pressure drop | 1200*x + 2600*x^2 | 0.05 | 1.5
*Tafel line | 0.42 + 0.052*ln(x) | 0.001 | 1 | log
*Gompertz biogas | 320*exp(-exp(-0.22*(x - 9))) | 0 | 35
*Calibration line | 0.12 + 0.83*x | 0 | 10
*Tanks in series | x^2*exp(-x/2)/16 | 0.5 | 16
*Relative volatility | 2.5*x/(1 + 1.5*x) | 0 | 1
*Weir flow | 1.84*x^1.5 | 0.05 | 0.6
*Light-off curve | 100*(1 - exp(-exp(17 - 9000/x))) | 440 | 600
*Lorentzian resonance | 0.5 + 4/(1 + ((x - 52)/9)^2) | 30 | 80
*Exponential decay | 75*exp(-0.31*x) | 0 | 10
Slab effectiveness | tanh(x)/x | 0.2 | 6
Counterflow effectiveness | (1 - exp(-0.4*x))/(1 - 0.6*exp(-0.4*x)) | 0.2 | 6
Haaland friction | 1/(-1.8*log10((0.001/3.7)^1.11 + 6.9/x))^2 | 4000 | 1e6 | log
Schiller-Naumann drag | 24/x*(1 + 0.15*x^0.687) | 5 | 800 | log
Planck spectrum | 3.74e8/(x^5*(exp(14388/(1200*x)) - 1)) | 1.2 | 7
Einstein heat capacity | 24.9*(300/x)^2*exp(300/x)/(exp(300/x) - 1)^2 | 40 | 400
Fuel-cell polarisation | 0.95 - 0.05*ln(x/0.01) - 0.2*x + 0.08*ln(1 - x/1.5) | 0.05 | 1.35
Margules activity | exp(1.6*(1 - x)^2) | 0 | 1
Isentropic pressure ratio | (1 + 0.2*x^2)^(-3.5) | 0 | 2.5
Debye-Hückel activity | 10^(-2.04*sqrt(x)/(1 + 1.3*sqrt(x))) | 0.005 | 0.3
Two-lag step response | 1 - (5*exp(-x/5) - 2*exp(-x/2))/3 | 0 | 22
First-order filter gain | 1/sqrt(1 + (0.5*x)^2) | 0 | 12
Falling sphere | 9*tanh(1.09*x) | 0.1 | 3
Insulated pipe loss | 1/(ln(x/0.005)/0.15 + 1/(10*x)) | 0.006 | 0.06
Kremser recovery | (x^5 - x)/(x^5 - 1) | 0.3 | 2.1
Cake filtration | sqrt(4 + 0.9*x) - 2 | 2 | 120
Kozeny-Carman permeability | x^3/(1 - x)^2 | 0.25 | 0.6
Binary mixing entropy | -x*ln(x) - (1 - x)*ln(1 - x) | 0.04 | 0.96
Orifice gas flow | sqrt(x^1.43 - x^1.714) | 0.55 | 0.98
Morse potential | 4.5*(1 - exp(-1.9*(x - 0.74)))^2 | 0.5 | 2.4
Van der Waals isotherm | 8*1.1/(3*x - 1) - 3/x^2 | 0.65 | 4
Brayton efficiency | 1 - x^(-0.286) | 2 | 30
Log-mean difference | (x - 10)/ln(x/10) | 12 | 120
Semi-infinite heating | 20 + 180*erfc(3/sqrt(x)) | 2 | 100
Shrinking core time | 1 - 3*(1 - x)^(2/3) + 2*(1 - x) | 0.05 | 0.95
Langevin magnetisation | 1/tanh(x) - 1/x | 0.2 | 10
Motor torque | 2*220/(x/0.25 + 0.25/x) | 0.02 | 1
CSTR series yield | 0.8*x/((1 + 0.8*x)*(1 + 0.2*x)) | 0.3 | 12
Water density | 1000*(1 - (x + 288.94)*(x - 3.9863)^2/(508929*(x + 68.13))) | 0 | 100
Churchill-Chu convection | (0.825 + 0.324*x^(1/6))^2 | 1e4 | 1e9 | log
"""

_HELD_OUT = """
*Andrade viscosity | exp(-6.9 + 2040/x) | 275 | 370
*Modified Arrhenius | 40*x^1.6*exp(-3100/x) | 600 | 1800
*Antoine, benzene | 10^(6.90565 - 1211.033/(220.79 + x)) | 10 | 120
*Michaelis-Menten | 7.5*x/(3.2 + x) | 0.5 | 25
*Toth isotherm | 6*1.5*x/(1 + (1.5*x)^0.6)^(1/0.6) | 0.05 | 20 | log
*Surface reaction | 3*x/(1 + 0.7*x)^2 | 0.2 | 7
*Breakthrough curve | 1/(1 + exp(-0.06*(x - 130))) | 50 | 220
*Dittus-Boelter | 0.04*x^0.8 | 1e4 | 1.2e5
*Page drying | exp(-(x/70)^1.25) | 0 | 240
*Two compartments | 6*exp(-0.9*x) + 3*exp(-0.08*x) | 0 | 10
*Cross viscosity | 0.5 + 60/(1 + (0.2*x)^0.8) | 0.05 | 500 | log
*Krieger-Dougherty | (1 - x/0.64)^(-1.6) | 0.05 | 0.5
*Ranz-Marshall | 2 + 0.53*sqrt(x) | 2 | 400
*Heat capacity of CO2 | 45.37 + 0.00869*x - 962000/x^2 | 298 | 1500
*Log-normal sizes | 12*exp(-(ln(x/35)/0.55)^2/2) | 10 | 110
*Elovich uptake | 2.2*ln(1 + 0.6*x) | 1 | 60
*Dual-mode sorption | 0.7*x + 18*0.3*x/(1 + 0.3*x) | 0.5 | 30
*Steele light response | 0.02*x*exp(-x/250) | 20 | 900
*Equilibrium conversion | 1/(1 + exp(11 - 7400/x)) | 520 | 850
*Casson stress | (2.4 + 0.31*sqrt(x))^2 | 2 | 120
Sphere effectiveness | 3/x^2*(x/tanh(x) - 1) | 0.5 | 15
Crossflow effectiveness | 1 - exp(x^0.22*(exp(-0.75*x^0.78) - 1)/0.75) | 0.25 | 5
Petukhov friction | (0.79*ln(x) - 1.64)^(-2) | 3000 | 5e6 | log
Gnielinski convection | 0.2*x^(-0.25)*(x - 1000)/(1 + 4.9*x^(-0.125)) | 3000 | 50000
Radiative loss | 4.5e-8*(x^4 - 293^4) + 9*(x - 293) | 320 | 900
Maxwell speeds | x^2*exp(-x^2/178000) | 60 | 1100
Nozzle area ratio | ((1 + 0.2*x^2)/1.2)^3/x | 0.3 | 2.6
Van Laar activity | exp(1.7/(1 + 1.7*x/(0.95*(1 - x)))^2) | 0.02 | 0.95
Second-order CSTR | (1 + 2*x - sqrt(1 + 4*x))/(2*x) | 0.2 | 12
Vibration transmissibility | 1/sqrt((1 - x^2)^2 + (0.7*x)^2) | 0.1 | 2.2
Solar cell current | 5.2 - 2e-4*(exp(x/0.06) - 1) | 0.2 | 0.6
Gilliland stages | 1 - exp((1 + 54.4*x)/(11 + 117.2*x)*(x - 1)/sqrt(x)) | 0.05 | 0.9
Hatta enhancement | x/tanh(x) | 0.2 | 5
Oxygen sag | 9 - 14*(exp(-0.25*x) - exp(-0.6*x)) - exp(-0.6*x) | 0 | 10
Hindered settling flux | 12*x*(1 - x)^4.65 | 0.02 | 0.6
Cunningham slip | 1 + 0.133/x*(1.257 + 0.4*exp(-8.3*x)) | 0.05 | 10 | log
Maxwell-Eucken conductivity | 0.3*(1 + 1.7*x)/(1 - 0.85*x) + 0.2*x^3 | 0 | 0.7
Fin temperature | 25 + 95*cosh(2.2*(1 - x))/cosh(2.2) | 0 | 1
Capital recovery | 0.08/(1 - 1.08^(-x)) | 3 | 30
Phase lag | -57.3*(atan(2*x) + 0.3*x) | 0.1 | 4
"""


@dataclass(frozen=True)
class Curve:
    name: str
    text: str
    axis: Axis
    in_library: bool

    def at(self, x):
        return values(parse(self.text), x)

    def campaign(self, seed=0):
        """Settings, noisy responses, and the deviation of the noise."""
        x = np.repeat(self.axis.grid(SETTINGS), REPLICATES)
        deviation = NOISE * np.ptp(self.at(self.axis.grid(501)))
        random = np.random.default_rng([zlib.crc32(self.name.encode()), seed])
        return x, self.at(x) + random.normal(0, deviation, len(x)), deviation

    def error(self, predict):
        """The RMS distance from the true curve, in percent of its span."""
        x = self.axis.grid(501)
        with np.errstate(all="ignore"):
            error = 100 * np.sqrt(np.mean((predict(x) - self.at(x)) ** 2)) / np.ptp(self.at(x))
        return float(error) if np.isfinite(error) else 100.0


def values(tree, x):
    return evaluate(assemble(tree, ["x"]), {"x": x})


def _read(table):
    rows = [line.split(" | ") for line in table.strip().splitlines()]
    return [
        Curve(name.lstrip("*"), text, Axis("x", float(low), float(high), bool(log)), name.startswith("*"))
        for name, text, low, high, *log in rows
    ]


TUNING, HELD_OUT = _read(_TUNING), _read(_HELD_OUT)
