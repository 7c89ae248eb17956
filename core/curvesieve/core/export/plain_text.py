"""Users' text made safe for a terminal, a comment in code or a page."""


def printable(text: str) -> str:
    """With a space for each line break or control character."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
