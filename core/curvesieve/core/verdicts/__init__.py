"""Whether a formula can be trusted between the measurements, and which to recommend."""
