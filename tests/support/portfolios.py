"""Made-up Ghostfolio exports, with prices and rates to go with them."""

import json
from datetime import date

from paperfund.ask.topics import open_prices
from paperfund.household.portfolio.loader import open_portfolio


def row(kind, quantity, price, day, symbol="AAA", fee=0, currency="USD", **more):
    fields = {"type": kind, "symbol": symbol, "quantity": quantity, "unitPrice": price, "fee": fee}
    moment = day if "T" in day else f"{day}T00:00:00.000Z"
    return fields | {"currency": currency, "dataSource": "YAHOO", "date": moment} | more


def write_export(folder, rows, base="USD", **more):
    path = folder / "export.json"
    path.write_text(json.dumps({"activities": rows, "user": {"settings": {"currency": base}}} | more))
    return path


def write_prices(folder, prices):
    """By symbol and day: a close, or a close and a split."""
    (folder / "prices").mkdir(exist_ok=True)
    for symbol, bars in prices.items():
        cells = ((day, *(bar if isinstance(bar, tuple) else (bar, 1))) for day, bar in bars.items())
        lines = "".join(f"{day},{close},{split}\n" for day, close, split in cells)
        (folder / "prices" / f"{symbol}.csv").write_text("date,close,split\n" + lines, encoding="utf-8")


def portfolio_of(folder, rows, prices=None, *, today="2024-06-28", rates=None, **export):
    """`rates` is the text of a history of rates against the euro."""
    write_prices(folder, prices or {})
    (folder / "rates.txt").write_text(rates or "Date,USD,GBP,CHF\n2024-06-28,1.25,0.8,1\n2024-01-10,1,0.8,1\n")
    path, secrets = write_export(folder, rows, **export), {"ECB_RATES_FILE": str(folder / "rates.txt")}
    return open_portfolio([str(path)], open_prices(None, folder), secrets, today=date.fromisoformat(today))
