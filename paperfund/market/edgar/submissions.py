"""Which of a company's filings have words worth reading, and where in the archive each is."""

import re
from datetime import date
from typing import Any

from paperfund.fund.market_data import Document

_RESULTS = "2.02"  # the item of an 8-K that announces earnings
_EXHIBIT = re.compile(r"<TYPE>EX-99\b.*?<TEXT>(.*?)</TEXT>", re.S)


def listed_documents(ticker: str, cik: int, submissions: dict[str, Any]) -> list[Document]:
    recent, documents = submissions["filings"]["recent"], []
    columns = (recent[name] for name in ("form", "filingDate", "accessionNumber", "primaryDocument", "items"))
    for form, filed, accession, primary, items in zip(*columns, strict=True):
        if form in ("10-K", "10-Q") or (form == "8-K" and _RESULTS in items.split(",")):
            # A release is an exhibit under any name, so the whole submission is fetched.
            name = f"{accession}.txt" if form == "8-K" else primary
            documents.append(
                Document(ticker, date.fromisoformat(filed), form, f"{cik}/{accession.replace('-', '')}/{name}")
            )
    return documents


def press_release(submission: str) -> str:
    return found[1] if (found := _EXHIBIT.search(submission)) else "<html></html>"
