"""The prose of a filing's risk factors and management's discussion, or of an earnings release."""

import re
from collections.abc import Iterator

from paperfund.fund.errors import FundError

_RISKS, _DISCUSSION, _RELEASE = "risk factors", "management's discussion", "earnings release"
# By form, under edgartools' names for them.
_SECTIONS = {
    "10-K": {"part_i_item_1a": _RISKS, "risk_factors": _RISKS, "part_ii_item_7": _DISCUSSION, "mda": _DISCUSSION},
    "10-Q": {"part_ii_item_1a": _RISKS, "part_i_item_2": _DISCUSSION},
}
_ITEM = re.compile(r"(?im)^ *item +\d+[a-c]?\b[.:]? *(.*)$")
_POINTER = 1000  # a shorter section only says where the text is
_SHORTEST = 60
_PAGE_BREAK = re.compile(r"(?im)^ *(?:\d{1,3}|table of contents|.{0,60}form 10-[kq].{0,40}) *$")
_BOILERPLATE = re.compile(r"(?i)forward-looking statement|safe harbor|read in conjunction|^refer to|following table")


def html_paragraphs(html: str, form: str) -> list[tuple[str, str]]:
    from edgar.documents import ParserConfig, parse_html  # slow to import

    try:
        document = parse_html(html, ParserConfig(form=form))
        if form not in _SECTIONS:
            return list(_prose(_RELEASE, document.text()))
        sections = [
            (_SECTIONS[form][key], each.text()) for key, each in document.sections.items() if key in _SECTIONS[form]
        ]
    except Exception as error:  # whatever a misshapen page causes
        raise FundError(f"A {form} could not be parsed. Save its text as a .txt file in filings/.") from error
    return [each for name, text in sections if len(text) > _POINTER for each in _prose(name, text)]


def text_paragraphs(text: str, form: str) -> list[tuple[str, str]]:
    """A text with no "Item" headings is taken whole."""
    if form not in _SECTIONS or len(parts := _ITEM.split(text)) == 1:
        return list(_prose("text" if form in _SECTIONS else _RELEASE, _unwrapped(text)))
    found: list[tuple[str, str]] = []
    for title, body in zip(parts[1::2], parts[2::2], strict=True):
        title = (title.strip() or body.lstrip()[:60]).lower()
        if name := _RISKS if title.startswith("risk") else _DISCUSSION if title.startswith("management") else "":
            found += _prose(name, _unwrapped(body))
    return found


def _unwrapped(text: str) -> str:
    return re.sub(r"(?<=\S) *\n *(?=\S)", " ", text) if re.search(r"\S\n\s*\n *\S", text) else text


def _prose(section: str, text: str) -> Iterator[tuple[str, str]]:
    """Whole sentences only: a table's row, or half a sentence, would mislead out of its place."""
    for line in re.sub(r"\s*\n\s*(?=[a-z]+\b)", " ", _PAGE_BREAK.sub("", text)).splitlines():
        line = " ".join(line.split()).lstrip("\N{BULLET} ")
        is_prose = len(line) >= _SHORTEST and sum(map(str.isalpha, line)) > len(line) / 2
        if is_prose and re.fullmatch(r"(?![a-z]+\b).*[.?!][\"”)]?", line) and not _BOILERPLATE.search(line):
            yield section, line
