"""Finds and reads filings/<TICKER>/<YYYY-MM-DD>-<form>.html, or .txt."""

import re
from datetime import date
from pathlib import Path
from typing import Any, cast

from paperfund.fund.errors import BadInput
from paperfund.fund.market_data import Document
from paperfund.market.documents import html_paragraphs, text_paragraphs
from paperfund.tabular.text import read_text

_MAX_MEGABYTES = 50
_SUFFIXES = (".html", ".htm", ".txt")
_NAME = re.compile(r"(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)[-_ ]+(10|8)[-_ ]?([KQ])(?:[-_ ]+EX.*)?", re.I)


def list_documents(ticker: str, folder: Path) -> list[Document]:
    documents = []
    for path in sorted(folder.glob("[!.]*")):
        if path.is_file() and path.suffix.lower() in _SUFFIXES:
            try:
                match = _NAME.fullmatch(path.stem.strip())
                *day, number, letter = match.groups() if match else ()
                form = {"10K": "10-K", "10Q": "10-Q", "8K": "8-K"}[number + letter.upper()]
                documents.append(Document(ticker, date(*map(int, day)), cast(Any, form), str(path)))
            except (KeyError, ValueError):
                raise BadInput(
                    f"{path} is not named for its day of filing and its form, which is 10-K, 10-Q or 8-K. "
                    "Name it like 2025-02-26-10-K.html."
                ) from None
    return sorted(documents, key=lambda document: document.filed)


def read_document(document: Document) -> list[tuple[str, str]]:
    path = Path(document.address)
    text = read_text(path, _MAX_MEGABYTES, is_prose=True)
    return (text_paragraphs if path.suffix.lower() == ".txt" else html_paragraphs)(text, document.form)
