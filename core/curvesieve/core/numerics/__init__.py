"""Values and derivatives of formulas."""
