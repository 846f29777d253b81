"""Chooses the few passages of filings that bear on the day."""

from dataclasses import replace

from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import Fact
from paperfund.fund.market_data import Company
from paperfund.graph.data.filing_library import FilingLibrary, passage_fact

_PASSAGES = 4
_STOCKS = 3  # a filing takes seconds to parse, so a day opens those of only a few
_USUAL_QUERY = "revenue increased decreased driven by demand; we expect"


def with_passages(briefing: Briefing, library: FilingLibrary) -> Briefing:
    """One each for the stocks that matter most today, and a second for the first of them."""
    facts: list[Fact] = []
    for company in _by_urgency(briefing):
        (found,) = library.search(company.ticker, [_query(briefing, company)], briefing.day, 1 if facts else 2)
        facts += [passage_fact(company, passage, number) for number, passage in enumerate(found, start=1)]
        if len(facts) >= _PASSAGES or len({fact.subject for fact in facts}) >= _STOCKS or len(library.problems) > 2:
            break
    return replace(briefing.with_facts(facts), notice=" ".join([briefing.notice, *library.problems]).strip())


def _by_urgency(briefing: Briefing) -> list[Company]:
    """A broken thesis, then the day's best news, then the size of the day's move."""
    broken = {thesis.ticker for thesis in briefing.theses if thesis.broken_on}
    in_the_news = [briefing.facts_by_id[id_].subject for id_ in briefing.new_headlines]

    def urgency(company: Company) -> tuple[bool, int, float]:
        ticker = company.ticker
        place = in_the_news.index(ticker) if ticker in in_the_news else len(in_the_news)
        return ticker not in broken, place, -abs(briefing.number(ticker, "return_1d") or 0)

    return sorted(briefing.shortlist, key=urgency)


def _query(briefing: Briefing, company: Company) -> str:
    """The stock's best story, without its name, which any passage of its own filings may have."""
    facts = (briefing.facts_by_id.get(f"{company.ticker}.{metric}") for metric in ("headline", "news_summary"))
    words = " ".join(str(fact.value) for fact in facts if fact)
    for name in (*company.name.split(), company.ticker):
        words = words.replace(name, " ")
    return words.strip() or _USUAL_QUERY
