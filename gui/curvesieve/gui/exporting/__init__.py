"""Plots, tables, code and reports out of the window."""
