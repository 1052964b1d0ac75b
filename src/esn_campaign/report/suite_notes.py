"""The words under a suite's tables, and how its ratios are written."""

import math
from collections.abc import Iterator

from ..analysis import summary
from ..analysis.methods import listed, margins_text
from ..analysis.record import Record
from ..analysis.settling import MOST_SEEDS
from ..analysis.suite import Comparison
from ..campaign.plan import point_text
from .comparison import ONE_SEARCH

_CAUSES = {
    summary.MISSING: "a seed failed",
    summary.OTHER_TARGETS: "the arms are not scored on the same targets",
    summary.FEW_ROWS: "there are too few test rows",
    summary.IDENTICAL: "every seed gives the baseline's result",
    summary.NO_SPREAD: "every seed gives the same ratio",
}


def label_of(each: Comparison) -> str:
    return ", ".join(filter(None, [each.arm, point_text(each.point)]))


def _number(ratio: float) -> str:
    if not 1e-3 <= ratio < 1e4:
        return f"{ratio:.0e}"
    decimals = 2 - math.floor(math.log10(ratio))
    return f"{ratio:.{min(max(decimals, 0), 3 if ratio > 0.01 else 4)}f}"


def ratio_text(each: Comparison) -> str:
    if each.ratio is None:
        return ""
    bound = ">" if each.ratio > 1 else "<"
    return (bound if each.has_zero else "") + _number(each.ratio)


def interval_text(each: Comparison) -> str:
    if each.low is None or each.high is None:
        return ""
    return f"{_number(each.low)}–{_number(each.high)}"


def seeds_text(each: Comparison) -> str:
    if each.seeds_needed is None:
        return ""
    return f">{MOST_SEEDS}" if math.isinf(each.seeds_needed) else f"{each.seeds_needed:.0f}"


def notes_on_one(record: Record, whole: Comparison) -> Iterator[str]:
    if counts := whole.counts():
        tally = "Tasks won: {}, tied: {}, lost: {}".format(*counts)
        unjudged = len(whole.parts) - sum(counts)
        yield f"{tally}, not judged: {unjudged}." if unjudged else f"{tally}."
    yield from _cautions(whole, "")
    unsettled = [each for each in (whole, *whole.parts) if each.seeds_needed]
    if unsettled:
        needs = ", ".join(f"{each.task} {seeds_text(each)}" for each in unsettled)
        yield f"About this many seeds would settle it, if the ratio holds: {needs}."
    yield from _reading(record, [whole])


def notes_on_many(record: Record, overall: list[Comparison]) -> Iterator[str]:
    for whole in overall:
        yield from _cautions(whole, f"{label_of(whole)}: ")
    if any(whole.seeds_needed for whole in overall):
        yield "Seeds: about how many would settle an inconclusive verdict, if the ratio holds."
    yield from _reading(record, overall)


def _cautions(whole: Comparison, prefix: str) -> Iterator[str]:
    """All that the overall ratio would otherwise hide."""
    if rest := whole.without:
        interval = f" ({interval_text(rest)})" if rest.verdict else ""
        yield (
            f"{prefix}{rest.task} weighs heavily. Without it the overall ratio is "
            f"{ratio_text(rest)}{interval}."
        )
    for reason, cause in _CAUSES.items():
        if tasks := [each.task for each in whole.parts if each.reason == reason]:
            also = ", and so none overall" if whole.reason == reason else ""
            yield f"{prefix}No verdict on {listed(tasks)}, where {cause}{also}."
    if whole.ratio and (absent := [each.task for each in whole.parts if each.ratio is None]):
        yield f"{prefix}The overall ratio leaves out {listed(absent)}."


def _reading(record: Record, overall: list[Comparison]) -> Iterator[str]:
    parts = [each for whole in overall for each in whole.parts]
    if zeros := {each.task: None for each in parts if each.has_zero}:
        yield f"A score is 0 on {listed(zeros)}, so that ratio is a bound, and counts as shown."
    if bounded := {each.task: None for each in parts if each.is_capped}:
        yield f"† A score on {listed(bounded)} is a lower bound: some runs reached the limit."
    sentences = ["Overall is the geometric mean of the tasks' ratios."]
    if not summary.has_enough_replicates(record):
        sentences.append(f"No verdict from fewer than {summary.LEAST_REPLICATES} replicates.")
    else:
        sentences.append(f"Intervals are paired over {len(record.seeds)} seeds, and hold jointly.")
        if "search" in record.varied:
            sentences.append("Each seed was tuned by its own search.")
        elif any(variant.tuning for variant in record.variants):
            sentences.append(ONE_SEARCH)
        if margins := margins_text(record.margin, record.relative_margin):
            sentences.append(f"Equivalent means within {margins}.")
    yield " ".join(sentences)
