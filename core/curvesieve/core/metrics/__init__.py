"""Numbers that describe a fit or a curve."""
