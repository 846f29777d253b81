"""Shortens a company's listed name to the one used in prose."""

import re

_ARTICLE = re.compile(r"^The | ?\(The\)")
_NOTE = re.compile(r"(.+) \(([^()]+)\)")
# Lists file a founder under the surname. Other notes, like (Class A) or (ADR), stay where they are.
_GIVEN_NAME = re.compile(r"Eli|Walt|Charles|(?!U\.[SK]\.)[A-Z]\.[\w. ]*")
_LEGAL_FORM = re.compile(
    r",? (?:& |and )?"
    r"(?:Inc|Incorporated|Corp|Corporation|Co|Company|Companies|Ltd|Limited|plc|N\.V|S\.A)\.?$",
    re.IGNORECASE,
)
_NEEDS_LEGAL_FORM = {"News", "Southern"}  # News Corp, Southern Company


def prose_name(listed: str) -> str:
    """Drops articles and legal forms: "Coca-Cola Company (The)" is "Coca-Cola"."""
    name, note = _ARTICLE.sub("", listed), ""
    if match := _NOTE.fullmatch(name):
        name, note = match.groups()
    for _ in range(2):  # "Merck & Co., Inc." has two
        if (shorter := _LEGAL_FORM.sub("", name)) not in _NEEDS_LEGAL_FORM:
            name = shorter
    if not note:
        return name
    return f"{note} {name}" if _GIVEN_NAME.fullmatch(note) else f"{name} ({note})"
