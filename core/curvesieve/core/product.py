"""How the program names itself in reports, generated code and its window."""

from importlib.metadata import version


def product() -> str:
    """The name and the version."""
    return f"CurveSieve {version('curvesieve')}"
