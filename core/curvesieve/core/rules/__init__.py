"""What the engineer knows about a response, in one small language."""
