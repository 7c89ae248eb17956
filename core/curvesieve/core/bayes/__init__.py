"""Bayesian fits whose posterior is sharpened by rules."""
