"""The weekly letter, by a model or by rules, through the same review as every other text."""

from collections.abc import Mapping

from paperfund.desk.models import ask_for_repair
from paperfund.desk.prompting import letter_prompt, letter_repair_prompt
from paperfund.desk.replies import LetterReply
from paperfund.desk.review import review
from paperfund.fund.briefing import Briefing
from paperfund.fund.decisions import RULES
from paperfund.fund.facts import FUND
from paperfund.fund.letters import LETTER, Letter
from paperfund.gateway.calls import Asker, CallKey
from paperfund.gateway.shape import Shape
from paperfund.guardrails.grounding.gate import Gate
from paperfund.guardrails.grounding.verdicts import Verdict

_MAX_PARAGRAPHS = 8


def write_letter(week: Briefing, gateway: Asker | None, prompts: Mapping[str, str]) -> Letter:
    """With no gateway, rules write it."""
    scope = f"{LETTER} {week.day}"

    def repair(unsupported: Mapping[str, Verdict]) -> Mapping[str, str]:
        if not gateway:
            return {}
        key = CallKey(scope, LETTER, purpose="repair")
        return ask_for_repair(gateway, key, letter_repair_prompt(week, unsupported), list(unsupported))

    if gateway:
        answer = gateway.ask(CallKey(scope, LETTER), letter_prompt(week, prompts), Shape(LetterReply))
        author, drafts = answer.model, answer.value.paragraphs[:_MAX_PARAGRAPHS]
    else:
        author, drafts = RULES, [_performance(week), _trades(week), _holdings(week)]
    gate = Gate(week.facts, currency=week.mandate.currency, benchmark=week.mandate.benchmark)
    passages, _ = review({f"paragraph_{n}": text for n, text in enumerate(drafts, start=1)}, gate, repair)
    paragraphs = tuple(passage for passage in passages.values() if passage.text or passage.withheld)
    cited = {id_ for passage in paragraphs for citation in passage.citations for id_ in citation.fact_ids}
    return Letter(week.day, author, paragraphs, tuple(fact for fact in week.facts if fact.id in cited))


def _performance(week: Briefing) -> str:
    benchmark, sentences = week.mandate.benchmark, ["The fund's NAV is {FUND.nav}."]
    if week.number(FUND, "return_5d") is not None:
        sentences.append("Its 5-day return is {FUND.return_5d}.")
        if week.number(benchmark, "return_5d") is not None:
            sentences.append(f"{benchmark} has a 5-day return of {{{benchmark}.return_5d}}.")
    return " ".join([*sentences, "The fund's return since inception is {FUND.return_since_inception}."])


def _trades(week: Briefing) -> str:
    sentences = [
        f"The fund {verb} {{{ticker}.{verb}_shares}} shares of {ticker}."
        for verb in ("bought", "sold")
        for ticker in week.tickers
        if week.number(ticker, f"{verb}_shares")
    ]
    return " ".join([*(sentences or ["No order was filled."]), "The fund's cash weight is {FUND.cash_weight}."])


def _holdings(week: Briefing) -> str:
    held = [ticker for ticker in week.tickers if week.number(ticker, "shares_held")]
    ranked = sorted((value, ticker) for ticker in held if (value := week.number(ticker, "return_5d")) is not None)
    if not ranked:
        return ""
    worst, best = ranked[0][1], ranked[-1][1]
    if ranked[0][0] == ranked[-1][0]:
        return f"{best} has a 5-day return of {{{best}.return_5d}}."
    return (
        f"Among the holdings, {best} had the best 5-day return, at {{{best}.return_5d}}. "
        f"Among the holdings, {worst} had the worst 5-day return, at {{{worst}.return_5d}}."
    )
