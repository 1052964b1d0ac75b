"""Make the record of a campaign from its results."""

from collections.abc import Mapping
from dataclasses import asdict

from ..campaign.plan import Campaign, Variant
from ..campaign.sections import short_label
from ..runner.execute import Computed
from .methods import methods_paragraph
from .record import CellRecord, Record, Tuning, VariantRecord


def make_record(campaign: Campaign, computed: Mapping[int, Computed], origin: str) -> Record:
    """Variants that `computed` lacks are recorded without cells."""
    variants = [_variant(each, computed.get(at)) for at, each in enumerate(campaign.variants)]
    experiments = [variant.experiment for variant in campaign.variants]
    draws = {
        "reservoir": any(e.reservoir.replicates_differ() for e in experiments),
        "data": any(e.task.replicates_differ() for e in experiments),
        "readout": any(e.readout and e.readout.replicates_differ() for e in experiments),
    }
    metrics = [name for experiment in experiments for name in experiment.task.metrics()]
    if experiments[0].histogram:
        metrics += ["mean_slope", "lyapunov"]
    return Record(
        campaign=origin,
        title=campaign.title,
        arms=campaign.arms,
        baseline=campaign.baseline,
        seeds=campaign.seeds,
        sweep=_labels(campaign.sweep),
        rows=campaign.rows,
        metrics=list(dict.fromkeys([*metrics, *campaign.margin])),
        margin=campaign.margin,
        varied=[name for name, differs in draws.items() if differs],
        remarks=campaign.remarks(),
        methods=methods_paragraph(campaign, variants),
        variants=variants,
    )


def _labels(paths: list[str]) -> dict[str, str]:
    labels = list(map(short_label, paths))
    return {
        p: label if labels.count(label) == 1 else p for p, label in zip(paths, labels, strict=True)
    }


def _variant(variant: Variant, computed: Computed | None) -> VariantRecord:
    results, tuned = computed or ({}, None)
    search = {"tune": variant.search.settings()} if variant.search else {}
    return VariantRecord(
        arm=variant.arm,
        point=variant.point,
        rows=variant.rows,
        settings=variant.experiment.settings() | search,
        digests=variant.experiment.digests(),
        tuning=Tuning(**asdict(tuned)) if tuned else None,
        cells=[CellRecord(seed=s, status=r.status, values=r.values) for s, r in results.items()],
        traces=next((result.traces for result in results.values()), {}),
    )
