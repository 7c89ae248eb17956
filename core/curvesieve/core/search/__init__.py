"""Symbolic regression: from measurements to sound formulas."""
