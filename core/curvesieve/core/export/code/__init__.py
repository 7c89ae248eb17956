"""A formula as source code in other languages."""
