import re
from datetime import date

import pytest

import paperfund as pf
from paperfund.desk.blind import Mask
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.events import Event
from paperfund.fund.mandate import Mandate
from tests.support.desk_server import point, role_of, shortlist_of, target
from tests.support.funds import NAMES, Fund, paperfund, trading_days, wandering

DAYS = trading_days("2023-05-01", "2024-06-14")
PERIOD = ("--from", "2024-06-03", "--to", "2024-06-14")
MODEL = "anthropic/claude-sonnet-5-5"


def priced_at(level, seed):
    bars = wandering(seed, DAYS, splits=0)
    for day, bar in bars.items():
        scale = level / (2 if day >= "2024-06-10" else 1)
        bar |= {name: round(bar[name] * scale, 2) for name in ("open", "close", "dividend")}
    bars["2024-06-10"]["split"] = 2
    return bars


def by_the_figures(desk, request):
    """Goes only by returns, which masking leaves alone. Every text quotes a price, and one needs a repair."""
    role = role_of(request)
    if role in ("repair", "audit"):
        return desk.usual(request)
    tickers = shortlist_of(request)
    if role != "manager":
        points = [point(t, f"It closed at {{{t}.close}}.", f"{t}.sma_50 > 0") for t in tickers]
        return {"summary": f"{tickers[0]} closed at $1.01.", "points": points}
    returns = {t: float(re.search(rf"^{t}\|[^|]*\|([-+\d.]+)%", request.task, re.M)[1]) for t in tickers}
    best, worst = max(returns, key=returns.get), min(returns, key=returns.get)
    forecasts = [{"ticker": t, "probability": 0.7 if t == best else 0.4} for t in tickers]
    return {
        "summary": "It is {FUND.nothing}.",
        "forecasts": forecasts,
        "targets": [target(best, 0.3), target(worst, 0)],
    }


def test_nothing_real_is_sent_and_the_book_is_that_of_an_open_run(tmp_path, desk):
    prices = {ticker: priced_at(7 + seed, seed) for seed, ticker in enumerate([*NAMES, "SPY"])}
    strategy = "Buy Alder or birchwood under $812.50, as in March 2024, and beat SPY."
    fund = Fund(tmp_path, prices, fund={"strategy": strategy}, desk={"memory": True}, models=desk.models())
    fund.write("prompts/bear.md", "You are the bear. CCC cost 913.25 on 2024-05-02.")
    fund.write("notes/2024-05-01-mine.md", "Alder has a secret.")
    fund.write("data/signals.csv", "ticker,date,tone\nAAA,2024-05-31,0.25\n")
    fund.write_news(("AAA", "2024-06-03T12:00:00Z", "Alder wins a contract"))
    fund.write_filings("AAA,2024-02-01,2023-01-01,2023-12-31,annual,9123000000,500000000,41.37")
    desk.reply = lambda request: by_the_figures(desk, request)
    assert fund("backtest", *PERIOD, "--out", tmp_path / "open").code == 0
    assert "Alder" in desk.requests[0].raw.decode()
    desk.requests.clear()
    fund.configure(publish={"letter": True, "site": "public"})
    ran = fund("backtest", *PERIOD, "--out", tmp_path / "blind", "--blind")
    assert ran.code == 0
    assert ran.err.count("was not") == 0
    assert "does not remove it" in ran.out

    assert {role_of(r) for r in desk.requests} == {
        "market",
        "fundamentals",
        "bull",
        "bear",
        "manager",
        "audit",
        "repair",
    }
    sent = "\n".join(request.raw.decode() for request in desk.requests)
    levels = {bar[name] for bars in prices.values() for bar in bars.values() for name in ("open", "close")}
    real = [*NAMES, *NAMES.values(), "birchwood", "SPY", "2023", "2024", "June", "Monday", "secret", "contract"]
    real += ["812.5", "913.25", "41.37", "9.12 billion", *(f"${level:,.2f}" for level in levels)]
    present = [word for word in real if word in sent]  # a pattern for each of the prices would take half a minute
    assert [word for word in present if re.search(rf"(?<![\w,.]){re.escape(word)}(?![\w,])", sent)] == []

    open_, blind = (paperfund("export", "--fund", tmp_path / name).json for name in ("open", "blind"))
    assert {fill["side"] for fill in blind["fills"]} == {"buy", "sell"}
    for table in ("fills", "nav", "positions", "cuts"):
        assert blind[table] == open_[table]
    assert sorted(map(str, blind["forecasts"])) == sorted(map(str, open_["forecasts"]))
    assert paperfund("verify", "--fund", tmp_path / "blind").code == 0
    assert re.search(
        r"only as BENCH \(SPY\), .*STK0\d \(AAA\)", (tmp_path / "blind/public/days/2024-06-03.html").read_text()
    )


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("Like FB, not TWTR or Twitter.", "Like {META}, not [a stock] or [a stock]."),
        ("BRK.B, META, VOD and GSPC", "{BRK-B}, {META}, {VOD} and BENCH"),
        ("General Motors or General Electric", "{GM} or {GE}"),
        ("March 2020, june 3,2024, the 3rd of May", "[a date], [a date], the [a date]"),
        ("Q3 '22, 20220301, 2022-03, 3-Jun-24, 2008", "[a date], [a date], [a date], [a date], [a date]"),
        ("Margins 10% up; at most 5 Decisions; all may 2x.", "Margins 10% up; at most 5 Decisions; all may 2x."),
    ],
)
def test_the_owners_words_are_masked(written, sent):
    events = (
        Event("rename", "FB", date(2022, 6, 9), to="META"),
        Event("takeover", "TWTR", date(2022, 10, 28)),
    )
    mandate = Mandate(("META", "BRK-B", "VOD.L", "GM", "GE", "ALL"), benchmark="^GSPC", events=events)
    names = {"TWTR": "Twitter", "GM": "General Motors", "GE": "General Electric"}
    mask = Mask(Briefing(date(2024, 6, 3), mandate, (), (), (), {}), names)
    alias = {ticker.removesuffix(".L"): mask.prose(ticker) for ticker in mandate.universe}
    assert len({*alias.values()} - {*mandate.universe}) == 6
    assert mask.prose(written) == sent.format_map(alias)


def test_own_code_sends_no_name_to_a_model(tmp_path, desk):
    fund = Fund(tmp_path, models=desk.models())
    desk.script["manager"] = {"summary": "", "forecasts": [], "targets": []}
    fan = pf.Analyst("fan", write=lambda seat: pf.NoteReply(summary="I like Alder.", points=[]))
    pf.open_fund(fund.folder, analysts=[fan]).backtest("2024-06-03", "2024-06-03", blind=True).verify()
    assert re.search(r"Fan analyst: I like STK0\d\.", desk.asked("manager")[0].task)
    assert "Alder" not in desk.asked("audit")[0].task

    desk.requests.clear()
    beta = pf.Signal("beta_to_spy", lambda closes: closes.iloc[-1] * 0, "beta")
    with pytest.raises(pf.FundError, match="beta_to_spy has a stock or a date in its name"):
        pf.open_fund(fund.folder, signals=[beta]).backtest("2024-06-04", "2024-06-04", blind=True)
    assert desk.requests == []


@pytest.mark.parametrize(
    ("cutoffs", "label"),
    [({}, "unknown"), ({MODEL: date(2024, 6, 2)}, "after"), ({MODEL: date(2024, 6, 3)}, "before"), (None, None)],
)
def test_a_backtest_is_labelled_by_the_cutoff_that_was_set(tmp_path, desk, cutoffs, label):
    fund = Fund(tmp_path, models={} if cutoffs is None else desk.models(training_cutoffs=cutoffs))
    ran = fund("backtest", "--from", "2024-06-03", "--to", "2024-06-04", "--out", tmp_path / "b", "--json")
    assert ran.json["hindsight"] == paperfund("score", "--json", "--fund", tmp_path / "b").json["hindsight"] == label
