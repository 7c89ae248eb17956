"""Constants from data: least squares, their uncertainty, and the equation library."""
