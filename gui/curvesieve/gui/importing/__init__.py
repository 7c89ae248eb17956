"""Dialogs that bring tables and formulas in."""
