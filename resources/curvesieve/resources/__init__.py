"""Data files that ship with the program."""

from pathlib import Path

FOLDER = Path(__file__).parent
MANUAL = FOLDER / "manual" if (FOLDER / "manual").is_dir() else FOLDER.parents[2] / "docs"
"""A build copies the checkout's `docs` here."""
