"""What a reader needs beside the verdict on luck: how its two figures agree, and the caveats that apply to it."""

from paperfund.fund.decisions.meeting import is_model
from paperfund.scoring.luck import MANY_LOOKS, NO_VERDICT, SIGNIFICANCE, SMALL_UNIVERSE, STYLE, Luck
from paperfund.scoring.scorecard import Scorecard

_NOT_DISPROOF = "No evidence of skill is not proof of none: a small edge takes years to show."
_SURVIVORS = "Past days were simulated afterwards. If the stocks were chosen from today's survivors, that flatters."
_REMEMBERED = "A model may remember how the simulated days ended."


def p_value_in_words(luck: Luck) -> str:
    """Empty where there is no p-value worth showing."""
    if luck.p_value is None or luck.headline == NO_VERDICT:
        return ""
    often = "under 1 time" if luck.p_value < 0.01 else f"about {luck.p_value * 100:.0f} times"
    return (
        f"The p-value, {luck.p_value:.3f}, says that luck alone would land this far from the middle of the random "
        f"funds, above or below, {often.replace('about 1 times', 'about once')} in 100. "
        f"A verdict needs under {SIGNIFICANCE * 100:.0f} in 100. "
        f"The p-value is stricter than the {luck.percent_beaten}% beaten, since it counts both directions, and since "
        "the random funds are drawn in two ways and it takes the way in which this fund stands out less."
    )


def luck_caveats(card: Scorecard) -> list[str]:
    luck = card.luck
    has_finding, is_too_small = luck.verdict.endswith("than_random"), luck.headline == NO_VERDICT
    applies = {
        STYLE: has_finding,
        MANY_LOOKS: has_finding,
        SMALL_UNIVERSE: is_too_small,
        _NOT_DISPROOF: luck.verdict == "no_evidence" and not is_too_small,
        _SURVIVORS: card.simulated_days,
        # A backtest's hindsight label says more than this could.
        _REMEMBERED: card.simulated_days and not card.hindsight and any(map(is_model, card.decided_by)),
    }
    return [caveat for caveat, holds in applies.items() if holds]
