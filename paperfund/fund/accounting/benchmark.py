"""The benchmark's total return over the fund's life, carried forward a day at a time."""

from dataclasses import dataclass
from decimal import Decimal

from paperfund.fund.market_data import Bar


@dataclass(frozen=True, slots=True)
class Benchmark:
    level: Decimal = Decimal(1)
    close: Decimal | None = None  # None until it is bought

    def after(self, bar: Bar | None) -> "Benchmark":
        """Advances one day. The benchmark is bought at the fund's first possible fill, so neither has a head start."""
        if bar is None:
            return self
        if self.close is None:
            growth = bar.close / bar.first_price
        else:
            growth = (bar.close + bar.dividend) * bar.split / self.close
        return Benchmark(round(self.level * growth, 12), bar.close)

    def restated(self, was: Bar, now: Bar) -> "Benchmark":
        growth = (now.close + now.dividend) * now.split / ((was.close + was.dividend) * was.split)
        return Benchmark(round(self.level * growth, 12), self.close)

    def corrected(self, missed: Bar) -> "Benchmark":
        """Applies a split or dividend that was reported after its day."""
        growth = (1 + missed.dividend / missed.close) * missed.split
        return Benchmark(round(self.level * growth, 12), self.close) if self.close else self
