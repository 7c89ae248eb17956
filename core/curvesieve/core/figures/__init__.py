"""Plots as plain data, computed here and painted by the window, the exports and the report."""
