"""The templates, and the filters that they use."""

import shlex
from collections.abc import Callable, Container, Mapping
from functools import cache, lru_cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from paperfund.fund.accounting.doubts import doubt_warning
from paperfund.fund.decisions.meeting import byline, exchanges, role_title
from paperfund.fund.decisions.theses import in_words
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.scoring.explanations import p_value_in_words
from paperfund.scoring.training_cutoff import caveats
from paperfund.site import formats, meanings
from paperfund.site.citations import argument, linked, plain_text, safe_name, source_rows
from paperfund.site.preview import PREVIEW_FILE
from paperfund.site.tables import labelled
from paperfund.stores.fund.calls import is_recording


def render(path: str, template: str, values: Mapping[str, Any]) -> tuple[str, str]:
    return path, template_environment().get_template(template).render(values, root="../" * path.count("/"), path=path)


def _stock_links(root: str, with_a_page: Container[str]) -> Callable[[str], Markup]:
    return lambda ticker: _stock_link(root, ticker, ticker in with_a_page)


@lru_cache(maxsize=4096)  # a page has dozens, and they are the same on every page
def _stock_link(root: str, ticker: str, has_page: bool) -> Markup:
    link = '<a class="ticker" href="{0}stocks/{1}.html">{2}</a>' if has_page else '<b class="ticker">{2}</b>'
    return Markup(link).format(root, safe_name(ticker), ticker)


def _public_cause(error: str) -> str:
    """Only the first sentence of an error is published. The rest may quote a provider, or advise the owner."""
    first = error.partition(". ")[0].rstrip(".")
    return "" if "/" in first or "\\" in first else f"{formats.typeset(first)}."


@cache
def template_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("paperfund.site"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {
        "argument": argument,
        "source_rows": source_rows,
        "stock_links": _stock_links,
        "caveats": caveats,
        "exchanges": exchanges,
        "doubt_in_words": doubt_warning,
        "p_value_in_words": p_value_in_words,
        "is_recording": is_recording,
        "forecast_days": FORECAST_DAYS,
        "terms_in": meanings.terms_in,
        "preview_file": PREVIEW_FILE,
    }
    environment.filters |= {
        "linked": linked,
        "plain_text": plain_text,
        "safe_name": safe_name,
        "shell": shlex.quote,
        "labelled": labelled,
        "long_date": formats.long_date,
        "moment": formats.moment,
        "typeset": formats.typeset,
        "change": formats.change,
        "percent": formats.percent,
        "number": formats.number,
        "money": formats.money,
        "tone": formats.tone,
        "toned": formats.toned,
        "split_ratio": formats.split_ratio,
        "plain": meanings.plain,
        "node": meanings.node_words,
        "caller": meanings.caller_words,
        "rejection": meanings.rejection_words,
        "sentence": formats.sentence,
        "condition": lambda claim: formats.true_minus(in_words(claim)),
        "cause": _public_cause,
        "words": lambda name: name.replace("_", " "),
        "author": byline,
        "role": role_title,
        "xml_text": lambda text: "".join(character for character in text if character.isprintable()),
    }
    return environment
