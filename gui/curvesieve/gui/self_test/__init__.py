"""`curvesieve --self-test`: proof that this installation works, run inside it."""
