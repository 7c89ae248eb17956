"""A project becomes results. The window, the command line and the report all call this."""
