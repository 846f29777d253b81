"""The rules desk's trend strategy in backtrader, on the same files: `python -m benchmarks.peer PRICES FIRST LAST`."""

import sys
from datetime import datetime, timedelta
from pathlib import Path

import backtrader as bt


class Trend(bt.Strategy):
    def __init__(self) -> None:
        self.average = {data: bt.ind.SMA(data.close, period=200) for data in self.datas}
        self.momentum = {data: bt.ind.PctChange(data.close, period=60) for data in self.datas}
        self.volatility = {
            data: bt.ind.StdDev(bt.ind.PctChange(data.close, period=1), period=20) for data in self.datas
        }

    def next(self) -> None:
        rising = []
        for data in self.datas:
            held, close = self.getposition(data), data.close[0]
            distance, volatility = close / self.average[data][0] - 1, max(self.volatility[data][0] * 252**0.5, 0.05)
            if held and (distance < -0.02 or not 0.85 < close / held.price < 1.4):
                self.close(data)
            elif not held and distance > 0.02 and self.momentum[data][0] > 0:
                rising.append((self.momentum[data][0] / volatility, min(0.095, 0.02 / volatility), data))
        room = min(self.broker.getcash() / self.broker.getvalue() - 0.02, 0.2)
        for _, weight, data in sorted(rising, key=lambda found: -found[0])[:3]:
            if weight <= room:
                self.order_target_percent(data, weight)
                room -= weight


def main(prices: str, first: str, last: str) -> None:
    cerebro = bt.Cerebro(stdstats=False)
    dates = {"fromdate": datetime.fromisoformat(first) - timedelta(days=291), "todate": datetime.fromisoformat(last)}
    for path in sorted(path for path in Path(prices).glob("*.csv") if path.stem != "SPY"):
        with path.open() as file:
            place = {name: number for number, name in enumerate(file.readline().strip().split(","))}
        columns = {name: place.get(name, place["close"]) for name in ("open", "high", "low", "close", "volume")}
        columns["openinterest"] = -1
        cerebro.adddata(bt.feeds.GenericCSVData(dataname=str(path), dtformat="%Y-%m-%d", **dates, **columns))
    cerebro.broker.setcash(1_000_000)
    cerebro.broker.set_slippage_perc(0.0005)
    cerebro.addstrategy(Trend)
    cerebro.run()
    if sum(order.status == order.Completed for order in cerebro.broker.orders) < 100:
        raise SystemExit("It hardly traded, so its time is no comparison.")


if __name__ == "__main__":
    main(*sys.argv[1:])
