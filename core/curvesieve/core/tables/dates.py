"""Dates and times, held as days since 1899-12-30 as in Excel.

Cells that differ only in their digits share a shape. A shape is matched once, and the digits of all its
cells are then read at once from the same positions, so a million time stamps cost a few array operations.
"""

import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from curvesieve.core.arrays import Floats, Ints
from curvesieve.core.errors import InputError
from curvesieve.core.tables.options import DateOrder

EPOCH = datetime(1899, 12, 30)
LONGEST = 48
"""No date has more bytes than this."""

_MONTH_NAMES = (
    "january januar janvier enero gennaio jänner|february februar février febrero febbraio|"
    "march märz mrz mars marzo mrt|april avril abril aprile|may mai mayo maggio mei|"
    "june juni juin junio giugno|july juli juillet julio luglio|august août agosto|"
    "september septembre septiembre settembre|october oktober octobre octubre ottobre|"
    "november novembre noviembre|december dezember décembre diciembre"
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES.split("|"), 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_CLOCK = (
    r"(?P<hour>0{1,%d})(?:[:%s](?P<minute>00)|(?=\s[ap]m))(?:[:.](?P<second>00)(?:[.,:](?P<fraction>0{1,9})0*)?)?"
    r"\s?(?:(?P<half>[ap])(?:m|\.\s?m\.))? ?(?:z|utc|gmt|[cemw]es?[tz]|[cemp][ds]t|[bij]st)?"
    r"(?:(?P<zone>[-+])(?P<zone_hour>00):?(?P<zone_minute>00)?)?"
)
_DAYS = (
    r"(?P<year>0000)(?P<mark>[-/.])(?P<month>00?)(?P=mark)(?P<day>00?)",
    r"(?P<year>0000)年(?P<month>00?)月(?P<day>00?)日",
    r"(?P<first>00?)(?P<mark>[-/.]) ?(?P<middle>00?)(?P=mark) ?(?P<last>0000|00)",
    rf"(?P<day>00?)\.?[- /]?{_NAME}[- /,]*(?P<year>0000|00)",
    rf"{_NAME}[- /](?P<day>00?),?[- /](?P<year>0000)",
    rf"(?P<year>0000)[- /]{_NAME}[- /](?P<day>00?)",
)
_PATTERNS = [
    *(rf"(?:[^\W\d_]{{2,10}}[.,]? )??{day}(?:(?:[-t_]|,? +){_CLOCK % (2, '.')})?" for day in _DAYS),
    *(rf"{_CLOCK % (2, '')},? +{day}" for day in _DAYS[:4]),
    rf"[^\W\d_]{{3}} {_NAME} +(?P<day>00?) {_CLOCK % (2, '')} (?P<year>0000)",
    rf"{_DAYS[0]}[t_ ](?P<hour>00)-(?P<minute>00)-(?P<second>00)",
    r"(?P<year>0000)(?P<month>00)(?P<day>00)t(?P<hour>00)(?P<minute>00)(?P<second>00)z?",
    r"(?P<minute>00?):(?P<second>00)[.,](?P<fraction>0{1,9})",
    _CLOCK % (4, ""),
]
_ZEROS = str.maketrans("123456789", "0" * 9)


@lru_cache(maxsize=4096)
def match_shape(shape: str) -> re.Match[str] | None:
    """The parts of a date or time whose digits are all written as 0."""
    if len(shape) > LONGEST or shape.count("0") < 3:
        return None
    for pattern in _PATTERNS:
        match = re.fullmatch(pattern, shape, re.IGNORECASE)
        if match and (match.groupdict().get("name") or "may").lower() in _MONTHS:
            return match
    return None


def shape_of(text: str) -> str:
    """The text with each digit replaced by 0."""
    return text.translate(_ZEROS)


@dataclass(frozen=True)
class Stamps:
    """Cells read as dates in each order that their shapes allow, with NaN where that gives no date."""

    fixed: Floats
    """The cells whose order is beyond doubt."""
    ordered: dict[str, Floats]
    """All cells, by order; empty if no cell depends on it. The order `hms` takes `18.00.00` as a time."""
    zoned: bool

    def days(self, order: str) -> Floats:
        return self.ordered.get(order, self.fixed)


def as_letters(cells: list[str]) -> NDArray[np.uint8]:
    """The UTF-8 bytes of each cell as a row of a matrix, padded with zeros."""
    packed = np.array([cell.encode(errors="replace")[: LONGEST + 1] for cell in cells], dtype=np.bytes_)
    return packed.view(np.uint8).reshape(len(cells), packed.itemsize)


def read_stamps(letters: NDArray[np.uint8]) -> Stamps:
    """Read each row of the matrix as a date, a time or both."""
    digits = letters - np.uint8(ord("0"))
    shapes = letters - digits * (digits < 10)
    groups: list[tuple[bytes, slice | Ints]] = [(shapes[:1].tobytes(), slice(None))]
    if (shapes != shapes[:1]).any():
        kinds, which = np.unique(shapes.view(f"S{shapes.shape[1]}").ravel(), return_inverse=True)
        members = np.split(np.argsort(which, kind="stable"), np.cumsum(np.bincount(which))[:-1])
        groups = list(zip(kinds.tolist(), members, strict=True))
    fixed = np.full(len(letters), np.nan)
    open_cells: list[tuple[slice | Ints, dict[str, Floats]]] = []
    zoned = False
    for shape, rows in groups:
        if match := match_shape(shape.rstrip(b"\0").decode(errors="replace")):
            readings = _read_shape(match, digits[rows])
            zoned |= bool(match.groupdict().get("zone"))
            if "" in readings:
                fixed[rows] = readings[""]
            else:
                open_cells.append((rows, readings))
    ordered = {order: fixed.copy() for _, readings in open_cells for order in readings}
    for rows, readings in open_cells:
        for order, days in readings.items():
            ordered[order][rows] = days
    return Stamps(fixed, ordered, zoned)


def _read_shape(match: re.Match[str], digits: NDArray[np.uint8]) -> dict[str, Floats]:
    """The days of cells of one shape by date order, or under the empty key if the shape fixes the order."""
    parts = {name: text for name, text in match.groupdict().items() if text}

    def field(name: str) -> Ints:
        value = np.zeros(len(digits), np.int64)
        if name in parts:
            start = len(match.string[: match.start(name)].encode())
            for position in range(start, start + len(parts[name])):
                value = value * 10 + digits[:, position]
        return value

    has_day = "year" in parts or "last" in parts
    hour = field("hour")
    valid = hour <= (12 if "half" in parts else 24 if has_day else 9999)
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"].lower() == "p")
    zone = (field("zone_hour") * 3600 + field("zone_minute") * 60) * (-1 if parts.get("zone") == "-" else 1)
    seconds = _seconds(hour, field("minute"), field("second")) - zone
    seconds = np.where(valid, seconds + field("fraction") / 10 ** len(parts.get("fraction", "")), np.nan)
    if not has_day:
        return {"": seconds / 86400}
    if "year" in parts:
        month = np.full(len(digits), _MONTHS[parts["name"].lower()]) if "name" in parts else field("month")
        return {"": _day_number(field("year"), month, field("day")) + seconds / 86400}
    first, middle, last = field("first"), field("middle"), field("last")
    days = {"dmy": _day_number(last, middle, first), "mdy": _day_number(last, first, middle)}
    if len(parts["last"]) == 2:
        days["ymd"] = _day_number(first, middle, last)
        if parts["mark"] == "." and "hour" not in parts:
            days["hms"] = np.where(first < 24, _seconds(first, middle, last) / 86400, np.nan)
    return {order: value + seconds / 86400 for order, value in days.items()}


def _seconds(hour: Ints, minute: Ints, second: Ints) -> Floats:
    return np.where((minute < 60) & (second <= 60), hour * 3600.0 + minute * 60 + second, np.nan)


def _day_number(year: Ints, month: Ints, day: Ints) -> Floats:
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    months = (year - 1970) * 12 + month - 1
    # The calendar is consulted once per month in the range rather than once per cell.
    starts = np.arange(months.min(), months.max() + 2).astype("datetime64[M]").astype("datetime64[D]")
    numbers = (starts - np.datetime64(EPOCH, "D")).astype(float)
    start, end = numbers[months - months.min()], numbers[months - months.min() + 1]
    return np.where((month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start), start + day - 1, np.nan)


def parse_date(text: str, order: DateOrder | None = None) -> float:
    """The date or time that a user typed; NaN if the text is empty."""
    text = text.strip()
    if not text:
        return math.nan
    stamps = read_stamps(as_letters([text]))
    orders = [order] if order else ["dmy"] if "." in text[:3] else ["dmy", "mdy"]
    readings = {float(days) for each in orders if not math.isnan(days := stamps.days(each)[0])}
    if len(readings) != 1:
        cause = "leaves day and month open" if readings else "is not a date"
        raise InputError(f"'{text}' {cause}. Write it as 2024-03-31 or 2024-03-31 14:30.")
    return readings.pop()


def format_dates(days: Floats) -> list[str]:
    """`format_date` of each value, several times faster."""
    is_usual = (days >= 366) & (days < 2_958_465)
    moments = np.datetime64(EPOCH, "ms") + np.round(np.where(is_usual, days, 0) * 86_400_000).astype(np.int64)
    texts = [
        text.removesuffix(".000").removesuffix("T00:00:00")
        for text in np.datetime_as_string(moments).tolist()
    ]
    for place in np.flatnonzero(~is_usual):
        texts[place] = format_date(days[place])
    return texts


def format_date(days: float) -> str:
    """The value as ISO text, or as a time if it lies within a year of zero; empty for NaN."""
    if not -693_000 < days < 2_958_466:  # The years 1 to 9999.
        return "" if math.isnan(days) else f"{days:g}"
    milliseconds = round(days * 86_400_000)
    if 0 <= days < 366:
        minutes, rest = divmod(milliseconds, 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}".removesuffix(".000")
    moment = EPOCH + timedelta(milliseconds=milliseconds)
    return moment.isoformat(timespec="milliseconds").removesuffix(".000").removesuffix("T00:00:00")
