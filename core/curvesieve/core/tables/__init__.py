"""Files and pasted text become tables."""
