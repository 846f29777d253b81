"""The prose checker's time on a 300-word text against 500 facts, and how it grows with length."""

from datetime import date
from statistics import median
from timeit import repeat

from paperfund.fund.analysis.facts import number_facts
from paperfund.guardrails.grounding.prose.checker import ProseChecker

_VALUES = {"close": 100.0, "sma_50": 96.0, "rsi_14": 61.0, "weight": 0.02, "volatility_20d": 0.25, "pe_ratio": 20.0}
_VALUES |= {"return_1d": 0.004, "return_5d": -0.012, "return_20d": 0.051, "return_60d": 0.09}
_PARAGRAPH = (
    "{0} rose 5.1% over the past month and closed at $100.00, which leaves it 4.2% above its 50-day average. "
    "It trades at 20 times earnings, with an RSI of 61, and is 2% of the fund. "
    "I think that the market is too gloomy about this business, and I would rather be patient than clever here. "
)


def main() -> None:
    tickers = [f"Q{first}{second}" for first in "ABCDE" for second in "ABCDEFGHIJ"]
    facts = [fact for t in tickers for fact in number_facts(t, t, _VALUES, date(2024, 6, 3), "")]
    for paragraphs in (6, 50):
        text = "".join(_PARAGRAPH.format(ticker) for ticker in tickers[:paragraphs])
        assert ProseChecker(facts).check(text).supported
        # A new checker each time, since one remembers its verdicts.
        seconds = median(repeat(lambda text=text: ProseChecker(facts).check(text), number=1, repeat=21))
        print(f"prose checker, {len(text.split()):,} words against 500 facts: {seconds * 1000:.1f} ms")


if __name__ == "__main__":
    main()
