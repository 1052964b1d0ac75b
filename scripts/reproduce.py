"""Compute the archive's campaigns afresh and write results/README.md. Exits 1 on any miss."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from library_tables import check_grid_part, library_blocks

from esn_campaign import workflows
from esn_campaign.analysis.expectations import Judgement, judge
from esn_campaign.analysis.record import Record
from esn_campaign.analysis.summary import Line, grid, summarise
from esn_campaign.campaign.load import load_campaign
from esn_campaign.campaign.plan import Campaign, point_text
from esn_campaign.cli.output import progress, tell
from esn_campaign.report.comparison import comparison_table
from esn_campaign.report.document import Column, Table
from esn_campaign.report.formats import markdown
from esn_campaign.results_folder import ResultsFolder

PAGE = Path("results", "README.md")
NEW_TABLE = "memory_three_seeds"  # the one campaign on the page that the archive does not have
DIGIT = "to the digit"
ROUNDING = "within rounding noise"
BOUND = "within the bound"
CHAOTIC = "chaotic, within its spread"
LOOSE = "within tolerance, unexplained"
MISS = "MISS"
MEANINGS = {
    DIGIT: "Ours, rounded as the note rounds, is the archived figure.",
    ROUNDING: "Within the tolerance. Training amplifies the last bit of a float32 "
    "sum, and the original adds in another order.",
    BOUND: "The error is at the floor that float32 sets, so only a bound is asserted.",
    CHAOTIC: "These digits cannot be matched: rounding grows to full size "
    "over the run, and the original gives others when it is built with another compiler.",
    LOOSE: "The gap is wider than rounding explains elsewhere.",
    MISS: "Outside the tolerance.",
}


class Reproduced(NamedTuple):
    record: Record
    judgements: list[Judgement]
    faults: list[str]


def reproduce(name: str) -> Reproduced:
    campaign = load_campaign(name)
    tell(f"Computing {name}")
    with workflows.open_workers(None, None) as workers, progress() as tally:
        ran = workflows.run(campaign, ResultsFolder.of(campaign, None), workers, tally, fresh=True)
    return judged(campaign, ran.record, ran.objections)


def judged(campaign: Campaign, record: Record, objections: list[str]) -> Reproduced:
    """Compare a record with the archived figures, which the campaign has under `expect`."""
    judgements = judge(campaign.expectations, record)
    faults = [
        *objections,
        *(f"failed: {cell.status}" for _, cell in record.cells() if not cell.ok),
        *(f"{j.subject(record)}: expected {j.requirement}" for j in judgements if not j.holds),
    ]
    return Reproduced(record, judgements, [f"{campaign.name}: {fault}" for fault in faults])


def verdict(judgement: Judgement, record: Record) -> str:
    """Say how closely one figure matches the archive's, as a key of `MEANINGS`."""
    rule, published, actual = judgement.expectation, judgement.published, judgement.actual
    if not judgement.holds:
        return MISS
    if not isinstance(actual, int | float) or published is None:
        return DIGIT if rule.windows else BOUND
    if _is_chaotic(judgement, record):
        return CHAOTIC
    if round(actual, _decimals(judgement)) == float(published):
        return DIGIT
    if rule.tolerance is None:
        return BOUND
    return LOOSE if rule.note else ROUNDING


def _is_chaotic(judgement: Judgement, record: Record) -> bool:
    chaotic = grid(record, "chaotic")[:, record.arms.index(judgement.arm or record.baseline)]
    return bool((chaotic if judgement.row is None else chaotic[judgement.row]).any())


def _decimals(judgement: Judgement) -> int:
    return -int(judgement.published.as_tuple().exponent) if judgement.published is not None else 0


def figure_table(result: Reproduced) -> Table:
    record, rows = result.record, []
    for each in result.judgements:
        rule, decimals = each.expectation, _decimals(each) + 1
        place = "mean" if each.row is None else point_text(record.rows[each.row])
        seed = f"seed={each.seed}" if each.seed is not None and len(record.seeds) > 1 else ""
        figure = rule.metric if rule.of in ("mean", "cell") else f"{rule.metric} {rule.of}"
        if isinstance(each.actual, int | float) and each.published is not None:
            decimals = max(decimals, 7 if rule.min and each.actual > 0.99999 else 0)
            numbers = [
                f"{each.published:f}",
                f"{each.actual:.{decimals}f}",
                f"{each.actual - float(each.published):+z.{decimals}f}",
                each.requirement.removeprefix(f"{each.published} "),
            ]
        else:
            numbers = [" ".join(map(str, rule.windows or ())), str(each.actual), "", "exact"]
        label = ", ".join(filter(None, (each.arm, place, seed)))
        rows.append([figure, label, *numbers, verdict(each, record)])
    columns = [
        *(Column(heading, False) for heading in ("figure", "at")),
        *map(Column, ("archived", "ours", "difference", "tolerance")),
        Column("verdict", False),
    ]
    notes = {each.expectation.note: None for each in result.judgements}
    return Table(record.title, columns, rows, notes=[note for note in notes if note])


def _overall(record: Record, name: str) -> dict[str, Line]:
    """Return each arm's last line in a metric's summary, which is the mean if there is one."""
    return {line.arm: line for line in summarise(record, name)}


def _means_by_arm(record: Record, name: str, form: str) -> str:
    lines = _overall(record, name)
    return ", ".join(f"{arm} {lines[arm].mean or 0:{form}}" for arm in record.arms)


def five_tasks(records: dict[str, Record]) -> Table:
    ratios = [n.ratio for n in summarise(records["memory_capacity"], "total_mc") if n.ratio]
    anomaly = records["anomaly"]
    flagged = {cell.values.get("flagged_windows") for _, cell in anomaly.cells()}
    rows = [
        ["NARMA-30", "parity", f"mean NRMSE: {_means_by_arm(records['narma30'], 'nrmse', '.4f')}"],
        ["Sine", "parity, R² = 1", f"R²: {_means_by_arm(records['sine'], 'r2', '.7f')}"],
        [
            "Streaming anomaly",
            "parity, the same flags",
            f"flags: {_means_by_arm(anomaly, 'flags', '.0f')}, "
            f"in {'the same' if len(flagged) == 1 else 'different'} windows",
        ],
        [
            "Classification",
            "both 100%",
            f"accuracy: {_means_by_arm(records['classification'], 'accuracy', '.2%')}",
        ],
        [
            "Memory capacity",
            "tanh holds more",
            f"TotalMC of A over tanh's: {min(ratios):.2f} to {max(ratios):.2f}",
        ],
    ]
    return Table("", [Column(heading, False) for heading in ("task", "the note", "ours")], rows)


def loose_statements(records: dict[str, Record]) -> Iterator[str]:
    offset = _overall(records["anomaly"], "window_ratio_16")["A"].ratio or 0
    yield (
        "The note has the two arms' anomaly ratios within about 5%. For the offset, A's is "
        f"{1 - offset:.0%} below tanh's, and the archived figures differ as much."
    )
    classification = records["classification"]
    yield (
        "The note's 100% accuracy is rounded. Misclassified test rows: "
        f"{_means_by_arm(classification, 'errors', '.0f')}."
    )
    yield (
        "Parity on NARMA-30 rests on three seeds, which are too few for a verdict. "
        "[The findings](../docs/findings.md) have 30 replicates."
    )
    chaotic = sum(int(grid(record, "chaotic").sum()) for record in records.values())
    yield f"The note does not say that {chaotic} of the memory-capacity cells are chaotic."
    yield "Its row for γ < 0 is cut off. Below γ = −1 the central gain changes sign, and A folds."
    yield "The catalogue of activations lacks the minus sign in the sigmoid's exponent."


def page(results: dict[str, Reproduced], new: Record) -> str:
    records = {name: result.record for name, result in results.items()}
    counts = Counter(verdict(j, each.record) for each in results.values() for j in each.judgements)
    tally = [[name, str(counts[name]), meaning] for name, meaning in MEANINGS.items()]
    columns = [Column("verdict", False), Column("figures"), Column("meaning", False)]
    blocks = [
        "# The archive, reproduced",
        "`make reproduce` writes this page from a fresh computation. The archived figures are "
        "those of David Liptak's HypercubeESN note on the activation A and of its earlier "
        "revisions. The last section, on the library's own tables, comes from records.",
        "## The five tasks",
        markdown.table(five_tasks(records)),
        "## How closely the figures match",
        markdown.table(Table("", columns, tally)),
        "## Where the note is wrong or loose",
        "\n".join(f"- {statement}" for statement in loose_statements(records)),
        "## Every figure",
        *(
            f"### [{result.record.title}]({name}/report.md)\n\n"
            + markdown.table(figure_table(result))
            for name, result in results.items()
        ),
        f"## New, not in the archive: [TotalMC over three seeds]({NEW_TABLE}/report.md)",
        markdown.table(comparison_table(new, "total_mc")),
        *library_blocks(),
    ]
    return "\n\n".join(blocks) + "\n"


def write_page(results: dict[str, Reproduced], new: Reproduced) -> None:
    PAGE.write_text(page(results, new.record), encoding="utf-8", newline="\n")


def main(names: list[str]) -> int:
    results, new = {name: reproduce(name) for name in names}, reproduce(NEW_TABLE)
    write_page(results, new)
    faults = [fault for result in (*results.values(), new) for fault in result.faults]
    faults += check_grid_part()
    for fault in faults:
        tell(f"MISS {fault}")
    figures = sum(len(result.judgements) for result in results.values())
    tell(f"Wrote {PAGE}: {figures} archived figures, {len(faults)} misses.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
