"""Formulas from files, pastes and other tools, each with its own meaning."""
