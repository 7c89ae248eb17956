"""Typing, listing and inspecting candidates."""
