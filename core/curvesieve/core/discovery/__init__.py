"""Rules found in the training rows by grammatical evolution."""
