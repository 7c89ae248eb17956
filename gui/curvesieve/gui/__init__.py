"""The window: widgets and wiring only."""
