"""The published tables of `hypercube-esn` 2.0 beside our records, for the reproduction page."""

from statistics import mean, stdev

from esn_campaign import workflows
from esn_campaign.analysis.expectations import Judgement, judge
from esn_campaign.analysis.record import Record
from esn_campaign.campaign.load import load_campaign
from esn_campaign.cli.output import progress, tell
from esn_campaign.report.document import Column, Table
from esn_campaign.report.formats import markdown
from esn_campaign.results_folder import ResultsFolder

NARMA, GRID = "narma_library", "memory_library_grid"
GRID_PART = [f"dim=8,history_depth={depth}" for depth in (1, 4, 16, 32)]
ORDERS = (30, 50, 70)
# Test NRMSE at each order by reservoir seed, from `examples/NARMA` of David Liptak's HypercubeESN.
PUBLISHED_NARMA = {
    147792: (0.0442, 0.0794, 0.1637),
    221691: (0.0493, 0.0766, 0.1499),
    295592: (0.0473, 0.0803, 0.1499),
    369495: (0.0476, 0.0780, 0.1307),
    443400: (0.0513, 0.0976, 0.1257),
    517307: (0.0429, 0.0806, 0.1691),
    591216: (0.0454, 0.0754, 0.1380),
    665127: (0.0502, 0.0742, 0.1225),
    739040: (0.0466, 0.0746, 0.1511),
    812955: (0.0461, 0.0749, 0.1264),
    886872: (0.0473, 0.0775, 0.2859),
    960791: (0.0584, 0.0820, 0.1569),
    1034712: (0.0512, 0.0776, 0.1331),
    1108635: (0.0419, 0.0854, 0.1521),
    1182560: (0.0547, 0.0780, 0.1246),
    1256487: (0.0514, 0.0781, 0.1267),
    1330416: (0.0486, 0.0798, 0.2355),
    1404347: (0.0522, 0.0922, 0.1817),
    1478280: (0.0503, 0.0836, 0.1566),
    1552215: (0.0537, 0.0885, 0.1263),
}


def check_grid_part() -> list[str]:
    """Compute the quick part of the grid afresh. Returns where it misses its figures or record."""
    campaign = load_campaign(GRID)
    tell(f"Computing part of {GRID}")
    with workflows.open_workers(None, None) as workers, progress() as tally:
        folder = ResultsFolder.of(campaign, None)
        findings = workflows.check(campaign, folder, workers, tally, GRID_PART)
    return [f"{GRID}: {each.subject}: {each.failure}" for each in findings if each.failure]


def recorded(name: str) -> tuple[Record, list[Judgement]]:
    record = workflows.load_results(name, None).record
    return record, judge(load_campaign(name).expectations, record)


def _side_by_side(record: Record, judgements: list[Judgement], decimals: int) -> Table:
    rows = []
    for each in judgements:
        place = [*record.rows[each.row].values(), *([] if each.seed is None else [each.seed])]
        ours = difference = ""
        if isinstance(each.actual, int | float):
            ours = f"{each.actual:.{decimals}f}"
            difference = f"{each.actual - float(each.published):+z.{decimals}f}"
        figures = [f"{each.published:f}", ours, difference, f"± {each.expectation.tolerance:g}"]
        rows.append([*map(str, place), *figures, "within" if each.holds else "MISS"])
    places = [*record.sweep.values(), *([] if judgements[0].seed is None else ["seed"])]
    columns = map(Column, [*places, "published", "ours", "difference", "tolerance"])
    return Table("", [*columns, Column("verdict", False)], rows)


def _tally(judgements: list[Judgement]) -> str:
    held = sum(each.holds for each in judgements)
    return f"{held} of {len(judgements)} figures are within their tolerance."


def headline_table(record: Record) -> Table:
    """Upstream's summaries, worked out from its figures for single seeds, and ours."""
    rows = []
    for order, published in zip(ORDERS, zip(*PUBLISHED_NARMA.values(), strict=True), strict=True):
        ours = {
            cell.seed: cell.values["nrmse"]
            for variant, cell in record.cells()
            if cell.ok and variant.point["task.order"] == order
        }
        same_seeds = [PUBLISHED_NARMA[seed][ORDERS.index(order)] for seed in ours]
        rows.append(
            [
                str(order),
                f"{mean(sorted(published)[:5]):.4f}",
                f"{mean(published):.4f} ± {stdev(published):.4f}",
                *(f"{mean(each):.4f}" if each else "" for each in (same_seeds, ours.values())),
            ]
        )
    headings = [
        "order",
        "upstream's headline: best 5 of 20",
        "upstream, all 20: mean ± std",
        "upstream, the seeds that we ran",
        "ours",
    ]
    return Table("", list(map(Column, headings)), rows)


def library_blocks() -> list[str]:
    """The page's section on the library, as blocks of Markdown."""
    (narma, narma_figures), (grid, grid_figures) = recorded(NARMA), recorded(GRID)
    return [
        "## The current tables of hypercube-esn 2.0",
        "These come from the committed records. `make library` computes them again.",
        f"### [{narma.title}]({NARMA}/report.md)",
        "Upstream's headline is the mean of its best five seeds of 20, chosen by their test error, "
        "so a new seed should expect the plain mean beside it. All figures are test NRMSE.",
        markdown.table(headline_table(narma)),
        f"{_tally(narma_figures)} The tolerances were fixed before the first run, and "
        f"[the campaign](../campaigns/{NARMA}.yaml) says how.",
        markdown.table(_side_by_side(narma, narma_figures, 4)),
        f"### [{grid.title}]({GRID}/report.md)",
        f"{_tally(grid_figures)} They are TotalMC. `make reproduce` computes the cells of dim 8 "
        "with M 1, 4, 16 and 32 afresh, and holds them to this record.",
        markdown.table(_side_by_side(grid, grid_figures, 3)),
    ]
