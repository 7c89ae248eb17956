"""Everything CurveSieve computes, with no window."""
