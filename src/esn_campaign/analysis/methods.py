"""A methods paragraph, made from the resolved settings."""

from collections.abc import Iterable, Iterator

from ..campaign.plan import FINALISTS, Campaign, Search, point_text, value_text
from ..experiment import Experiment
from .record import VariantRecord
from .summary import LEAST_REPLICATES

_LISTED = 8


def listed(items: Iterable[object]) -> str:
    """a, b and c; a long list by its first two and its last."""
    texts = [value_text(item) for item in items]
    if len(texts) > _LISTED:
        return f"{texts[0]}, {texts[1]}, …, {texts[-1]}"
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def methods_paragraph(campaign: Campaign, variants: list[VariantRecord]) -> str:
    """The first row is described in full, at its tuned point if it has one."""
    first: dict[str, Experiment] = {}
    for variant, recorded in zip(campaign.variants, variants, strict=True):
        if 0 in variant.rows:
            first[variant.arm] = variant.at(recorded.tuning.chosen if recorded.tuning else None)
    sentences, rows = [*_model(first)], campaign.rows
    if campaign.sweep:
        spans = [
            f"{path.rpartition('.')[2]} over {listed(dict.fromkeys(r[path] for r in rows))}"
            for path in campaign.sweep
        ]
        sentences.append(
            f"These are the settings at {point_text(rows[0])}; we swept {'; '.join(spans)}."
        )
    searches = [variant.search for variant in campaign.variants if variant.search]
    if searches:
        sentences.append(_tuning(searches, bool(campaign.sweep)))
    if finals := [v.tuning for v in variants if v.tuning and v.tuning.finalists]:
        sentences.append(
            f"The best {FINALISTS - 1} trials and the untuned point were scored again on "
            f"{len(finals[0].final_seeds)} further seeds, and the untuned point was kept unless "
            "one of them was clearly better."
        )
    seeds = campaign.seeds
    sentences.append(
        f"Each setting was run with {len(seeds)} seeds ({listed(seeds)}); we report the mean and "
        "the sample standard deviation."
        if len(seeds) > 1
        else f"Each setting was run once, with seed {seeds[0]}."
    )
    if len(seeds) >= LEAST_REPLICATES and len(campaign.arms) > 1:
        margins = "".join(f"; equivalence margin {m:g} on {k}" for k, m in campaign.margin.items())
        fixed = any(variant.experiment.task.has_fixed_data() for variant in campaign.variants)
        pairs = "seed and, on fixed data, by block of test time (jackknife)" if fixed else "seed"
        sentences.append(
            f"Differences from {campaign.baseline} are paired by {pairs}, with Student t intervals "
            f"that hold jointly at 95% over each table (Bonferroni{margins})."
        )
    return " ".join([*sentences, "Results were computed with esn-campaign."])


def _model(experiments: dict[str, Experiment]) -> Iterator[str]:
    """What the arms share is said once."""
    parts = {
        arm: {
            name: part.describe()
            for name in ("task", "reservoir", "readout")
            if (part := getattr(experiment, name))
        }
        for arm, experiment in experiments.items()
    }
    shared = {
        name: text
        for name, text in next(iter(parts.values())).items()
        if all(own.get(name) == text for own in parts.values())
    }
    if "task" in shared:
        yield f"The task was {shared['task']}."
    for arm, own in parts.items():
        if texts := [text for name, text in own.items() if name not in shared]:
            yield f"Arm {arm} used {', and '.join(texts)}."
    if texts := [text for name, text in shared.items() if name != "task"]:
        yield f"{'All arms' if len(parts) > 1 else 'We'} used {', and '.join(texts)}."


def _tuning(searches: list[Search], swept: bool) -> str:
    ranges = {path: span for search in searches for path, span in search.ranges.items()}
    spans = [
        f"{path.rpartition('.')[2]} "
        + (
            f"from {span.ends[0]:g} to {span.ends[1]:g}{' (logarithmic)' if span.log else ''}"
            if span.ends
            else f"among {listed(span.choice or [])}"
        )
        for path, span in ranges.items()
    ]
    search = searches[0]
    return (
        f"Each arm was tuned{' at each sweep point' if swept else ''} with {search.budget} trials "
        f"of Optuna's TPE sampler, over those of these settings that it has: {', '.join(spans)}. "
        f"Trials were scored by {search.metric} on the last 20% of the training rows, with seeds "
        f"that are not reported ({listed(search.seeds)})."
    )
