"""The immutable project and its edits."""
