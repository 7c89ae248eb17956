"""The page for Bayesian fits with rules."""
