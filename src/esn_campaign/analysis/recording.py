"""Make the record of a campaign from its results."""

import hashlib
import json
from collections.abc import Mapping

from ..campaign.plan import EVERY_METRIC, Campaign, Variant
from ..campaign.sections import short_label
from ..experiment import Experiment
from ..runner.execute import Computed
from .digests import portable_digests
from .methods import methods_paragraph
from .record import CellRecord, Record, SuiteRecord, VariantRecord


def make_record(campaign: Campaign, computed: Mapping[int, Computed], origin: str) -> Record:
    """Variants that `computed` lacks are recorded without cells."""
    experiments = [variant.experiment for variant in campaign.variants]
    portable = portable_digests(campaign)
    scored = {task: _scored(each) for task, each in {e.task: e for e in experiments}.items()}
    variants = [
        _variant(each, computed.get(at), portable, scored[each.experiment.task])
        for at, each in enumerate(campaign.variants)
    ]
    draws = {
        "reservoir": any(e.reservoir.replicates_differ() for e in experiments),
        "data": any(e.task.replicates_differ() for e in experiments),
        "readout": any(e.readout and e.readout.replicates_differ() for e in experiments),
        "search": any(v.search and v.search.per_seed for v in campaign.variants),
    }
    metrics = [name for experiment in experiments for name in experiment.task.metrics()]
    if experiments[0].histogram:
        metrics += ["mean_slope", "lyapunov"]
    relative = [name for name in campaign.relative_margin if name != EVERY_METRIC]
    return Record(
        campaign=origin,
        title=campaign.title,
        arms=campaign.arms,
        baseline=campaign.baseline,
        seeds=campaign.seeds,
        sweep=_labels(campaign.sweep),
        rows=campaign.rows,
        metrics=list(dict.fromkeys([*metrics, *campaign.margin, *relative])),
        margin=campaign.margin,
        relative_margin=campaign.relative_margin,
        suite=_suite(campaign),
        varied=[name for name, differs in draws.items() if differs],
        remarks=campaign.remarks(),
        methods=methods_paragraph(campaign, variants),
        variants=variants,
    )


def _suite(campaign: Campaign) -> SuiteRecord | None:
    if not campaign.suite:
        return None
    baselines = (variant for variant in campaign.variants if variant.arm == campaign.baseline)
    main = {row: v.experiment.task.metrics()[0] for v in baselines for row in v.rows}
    return SuiteRecord(**campaign.suite._asdict(), metrics=[main[row] for row in sorted(main)])


def _labels(paths: list[str]) -> dict[str, str]:
    labels = list(map(short_label, paths))
    return {
        p: label if labels.count(label) == 1 else p for p, label in zip(paths, labels, strict=True)
    }


def _scored(experiment: Experiment) -> str:
    targets = json.dumps(experiment.task.scored(experiment.files), sort_keys=True)
    return hashlib.sha256(targets.encode()).hexdigest()[:12]


def _variant(
    variant: Variant, computed: Computed | None, portable: Mapping[str, str], scored: str
) -> VariantRecord:
    results, tunings = computed or ({}, {})
    search = {"tune": variant.search.settings()} if variant.search else {}
    return VariantRecord(
        arm=variant.arm,
        point=variant.point,
        rows=variant.rows,
        settings=variant.experiment.settings() | search,
        stated=sorted(variant.stated),
        carried=variant.carried,
        digests={name: portable.get(d, d) for name, d in variant.experiment.digests().items()},
        scored=scored,
        tuning=tunings.get(None),
        cells=[
            CellRecord(
                seed=seed,
                status=each.status,
                values=each.values,
                tolerance=each.tolerance,
                opened=each.opened,
                blocks=each.blocks,
                tuning=tunings.get(seed),
            )
            for seed, each in results.items()
        ],
        traces=next((result.traces for result in results.values()), {}),
    )
