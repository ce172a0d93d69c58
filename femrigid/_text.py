"""Bytes to text, for every reader of users' files."""

import logging

# The decoder logs each damaged byte, and Python prints a record that has no handler.
logging.getLogger("bs4").addHandler(logging.NullHandler())


def decoded(data: bytes) -> str:
    """Text in UTF-8, UTF-16 or Windows-1252, without its byte-order mark. Not for binary data."""
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
