"""Migrate the records in results/, and write every file there again from them, without computing.

Run it from the top of the repository after a change to the tables, the figures or the wording.
"""

import re
from pathlib import Path

import library_tables
import reproduce

from esn_campaign.analysis.defaults import campaign_changes
from esn_campaign.analysis.differences import by_name
from esn_campaign.analysis.record import Record
from esn_campaign.analysis.recording import make_record
from esn_campaign.campaign.load import load_campaign
from esn_campaign.campaign.plan import Campaign
from esn_campaign.cli.output import tell
from esn_campaign.results_folder import RECORD, ResultsFolder
from esn_campaign.runner.execute import Computed

RESULTS = Path("results")


def described_afresh(campaign: Campaign, record: Record) -> Record:
    """The record that a run would write if it computed the recorded cells."""
    planned = make_record(campaign, {}, record.campaign)
    before = by_name(record)
    if changes := campaign_changes(record, planned):
        tell(f"{campaign.name} needs a run, since {'; '.join(changes)}")
        return record
    computed = {at: Computed({}, before[name].tuning) for at, name in enumerate(by_name(planned))}
    described = make_record(campaign, computed, record.campaign)
    for name, variant in by_name(described).items():
        variant.cells, variant.traces = before[name].cells, before[name].traces
    return described


def main() -> None:
    results = {}
    for file in sorted(RESULTS.glob(f"*/{RECORD}")):
        campaign = load_campaign(file.parent.name)
        folder = ResultsFolder.of(campaign, None)
        folder.prepare()
        with folder.locked():
            record = folder.read(campaign)
            assert record
            record = described_afresh(campaign, record)
            folder.write(record, redraw=True)
        results[campaign.name] = reproduce.judged(campaign, record, [])
    # The page links to the report of each archived campaign, in the order in which it has them.
    page = RESULTS / "README.md"
    names = re.findall(r"(?m)^### .*\]\((\w+)/report\.md\)$", page.read_text("utf-8"))
    names = [name for name in names if name not in (library_tables.NARMA, library_tables.GRID)]
    text = reproduce.page({n: results[n] for n in names}, results[reproduce.NEW_TABLE].record)
    page.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
