"""A signal of your own, and an analyst who reports on it. It needs no key.

paperfund demo
python examples/signal/streak.py demo
"""

import sys

import pandas as pd

from paperfund import Analyst, Argument, NoteReply, PointReply, Seat, Signal, open_fund


def up_day_share(closes: pd.DataFrame) -> "pd.Series[float]":
    changes = closes.pct_change().tail(20)
    return (changes > 0).mean().where(changes.count() == 20)


def report(seat: Seat) -> NoteReply:
    shares = {ticker: seat.briefing.number(ticker, "up_day_share") for ticker in seat.briefing.tickers}
    steadiest = sorted(((share, ticker) for ticker, share in shares.items() if share is not None), reverse=True)
    points = [
        # The fund tests the claim, writes its sentence, and links the figure to its fact.
        PointReply(ticker=ticker, stance="positive", text=Argument(evidence=[f"{ticker}.up_day_share > 50%"]))
        for share, ticker in steadiest[:2]
        if share > 0.5
    ]
    return NoteReply(summary="I prefer a steady climb to a jump.", points=points)


signals = [Signal("up_day_share", up_day_share, "the share of the last 20 days with a rise", shown_as="percent")]
analysts = [Analyst("streak", write=report)]

if __name__ == "__main__":
    fund = open_fund(sys.argv[1], signals=signals, analysts=analysts)
    result = fund.backtest("2022-11-01", "2022-11-10", out=fund.folder / "backtests" / "streak")
    result.verify()
    notes = result.frame("notes").query("role == 'streak'").dropna(subset="ticker")
    print(*notes.text.tail(4), sep="\n")
    print(f"Read more with: paperfund show --fund {result.folder}")
