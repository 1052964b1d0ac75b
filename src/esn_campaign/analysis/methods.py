"""A methods paragraph, made from the resolved settings."""

from collections.abc import Iterable, Iterator, Mapping

from ..campaign.plan import EVERY_METRIC, FINALISTS, Campaign, Search, point_text, value_text
from ..campaign.spec import Range
from ..experiment import Experiment
from ..tasks.metrics import metric
from .record import VariantRecord
from .summary import LEAST_REPLICATES

_LISTED = 8


def listed(items: Iterable[object]) -> str:
    """a, b and c; a long list by its first two and its last."""
    texts = [value_text(item) for item in items]
    if len(texts) > _LISTED:
        return f"{texts[0]}, {texts[1]}, …, {texts[-1]}"
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def margins_text(absolute: Mapping[str, float], relative: Mapping[str, float]) -> str:
    texts = {name: f"{100 * share:g}%" for name, share in relative.items()}
    texts |= {name: f"{margin:g}" for name, margin in absolute.items()}
    return listed(t if name == EVERY_METRIC else f"{t} on {name}" for name, t in texts.items())


def methods_paragraph(campaign: Campaign, variants: list[VariantRecord]) -> str:
    """The first row is described in full: at its tuned point, if it has only one."""
    first: dict[str, Experiment] = {}
    for variant, recorded in zip(campaign.variants, variants, strict=True):
        if 0 in variant.rows:
            first[variant.arm] = variant.at(recorded.tuning.chosen if recorded.tuning else None)
    rows, axis = campaign.rows, campaign.suite.axis if campaign.suite else None
    sentences = [*_suite(campaign, axis)] if axis else [*_model(first)]
    searches = [variant.search for variant in campaign.variants if variant.search]
    if searches and (axis or searches[0].per_seed):
        sentences.append("These are the settings before tuning.")
    if swept := [path for path in campaign.sweep if path != axis]:
        spans = [
            f"{path.rpartition('.')[2]} over {listed(dict.fromkeys(r[path] for r in rows))}"
            for path in swept
        ]
        start = point_text({path: rows[0][path] for path in swept})
        sentences.append(f"These are the settings at {start}; we swept {'; '.join(spans)}.")
    if searches:
        scope = (" for each task" if axis else "") + (" at each sweep point" if swept else "")
        sentences.append(_tuning(searches, scope))
    if any(search.per_seed and search.fixed_rows for search in searches):
        sentences.append(
            "On fixed data, the untuned point was kept unless the best trial beat it by three "
            "standard errors."
        )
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
        sentences.append(_intervals(campaign))
    return " ".join([*sentences, "Results were computed with esn-campaign."])


def _intervals(campaign: Campaign) -> str:
    margins = "".join(f"; equivalence margin {m:g} on {k}" for k, m in campaign.margin.items())
    if campaign.relative_margin:
        margins += f"; equivalence margin {margins_text({}, campaign.relative_margin)}"
    fixed = any(variant.experiment.task.has_fixed_data() for variant in campaign.variants)
    pairs = "seed and, on fixed data, by block of test time" if fixed else "seed"
    if campaign.suite:
        return (
            f"Each arm is compared with {campaign.baseline} on each task by the ratio of their "
            "mean scores (of error rates, for accuracies), turned so that above 1 is better, and "
            f"overall by the geometric mean of those ratios. Log ratios are paired by {pairs}, "
            "and each interval spans the Student t intervals of the jackknife and of the seeds' "
            "own log ratios. They hold jointly at 95% over all arms and tasks "
            f"(Bonferroni{margins})."
        )
    return (
        f"Differences from {campaign.baseline} are paired by {pairs}"
        f"{' (jackknife)' if fixed else ''}, with Student t intervals that hold jointly at 95% "
        f"over each table (Bonferroni{margins})."
    )


def _suite(campaign: Campaign, axis: str) -> Iterator[str]:
    """Every task, and then the arms as they were before any tuning."""
    assert campaign.suite
    tasks: dict[str, dict[str, Experiment]] = {}
    for variant in campaign.variants:
        name = value_text(campaign.rows[variant.rows[0]][axis])
        tasks.setdefault(name, {}).setdefault(variant.arm, variant.experiment)
    named = campaign.suite.name
    among = f", which include the suite {named} of esn-campaign" if named else ""
    yield f"We used {len(tasks)} task{'s' if len(tasks) > 1 else ''}{among}."
    for name, arms in tasks.items():
        task = arms[campaign.baseline].task
        yield f"Task {name} was {task.describe()}, judged by {_in_a_sentence(task.metrics()[0])}."
        for arm, own in arms.items():
            if own.task != task:
                yield f"For arm {arm} it was {own.task.describe()}."
    # Some tasks fit a readout of their own, and so would not show the arms'.
    shown = max(tasks.values(), key=lambda arms: bool(arms[campaign.baseline].readout))
    yield from _model(shown, ("reservoir", "readout"))


def _in_a_sentence(name: str) -> str:
    """A metric's label without its capital, unless it is an abbreviation."""
    label = metric(name).label
    return label[0].lower() + label[1:] if label.split()[0].istitle() else label


def _model(
    experiments: dict[str, Experiment], sections: Iterable[str] = ("task", "reservoir", "readout")
) -> Iterator[str]:
    """What the arms share is said once."""
    parts = {
        arm: {name: part.describe() for name in sections if (part := getattr(experiment, name))}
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


def _tuning(searches: list[Search], scope: str) -> str:
    """A setting whose range differs between arms or tasks is given with each."""
    ranges: dict[str, dict[str, None]] = {}
    for search in searches:
        for path, span in search.ranges.items():
            ranges.setdefault(path.rpartition(".")[2], {})[_range_text(span)] = None
    spans = [f"{name} {' or '.join(texts)}" for name, texts in ranges.items()]
    search, goals = searches[0], list(dict.fromkeys(each.metric for each in searches))
    goal = goals[0] if len(goals) == 1 else f"the task's own measure ({', '.join(goals)})"
    sampler = "Optuna's TPE sampler"
    if search.refines:
        sampler = "a Latin hypercube followed by a local search"
    scaled = ""
    if search.refines and any(name in ranges for name in ("spectral_radius", "input_scaling")):
        scaled = (
            " The weights' ranges and default values are those for tanh, and were scaled to the "
            "size of the sums at which each activation responds."
        )
    seeds = f", with seeds that are not reported ({listed(search.seeds)})."
    if search.per_seed:
        seeds = ". Each seed had its own search, so the intervals cover the luck of tuning."
    return (
        f"Each arm was tuned{scope} with {search.budget} trials of {sampler}, over those of "
        f"these settings that it has: {', '.join(spans)}.{scaled} "
        f"Trials were scored by {goal} on the last 20% of the training rows{seeds}"
    )


def _range_text(span: Range) -> str:
    if not span.ends:
        return f"among {listed(span.choice or [])}"
    return f"from {span.ends[0]:g} to {span.ends[1]:g}{' (logarithmic)' if span.log else ''}"
