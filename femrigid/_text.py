"""Bytes to text, for every reader of users' files."""


def decoded(data: bytes) -> str:
    """Text in UTF-8, UTF-16 or Windows-1252, without its byte-order mark. Not for binary data."""
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
