"""The editable grid of measurements."""
