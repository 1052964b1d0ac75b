"""Migrate the records in results/, and write every file there again from them, without computing.

Run it with `make rerender` after a change to the tables, the figures or the wording. Its arguments
are the archive's campaigns, in the order in which results/README.md shows them.
"""

import sys
from pathlib import Path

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


def with_current_wording(campaign: Campaign, record: Record) -> Record:
    """Return the record that a run would write now, if its cells gave the recorded numbers."""
    planned = make_record(campaign, {}, record.campaign)
    before = by_name(record)
    if changes := campaign_changes(record, planned):
        tell(f"{campaign.name} needs a run, since {'; '.join(changes)}")
        return record
    computed = {at: Computed({}, before[name].tunings) for at, name in enumerate(by_name(planned))}
    described = make_record(campaign, computed, record.campaign)
    for name, variant in by_name(described).items():
        variant.cells, variant.traces = before[name].cells, before[name].traces
    return described


def main(archive: list[str]) -> None:
    if not archive:
        sys.exit("Name the archive's campaigns, or run `make rerender`.")
    results = {}
    for file in sorted(RESULTS.glob(f"*/{RECORD}")):
        campaign = load_campaign(file.parent.name)
        folder = ResultsFolder.of(campaign, None)
        folder.prepare()
        with folder.locked():
            record = folder.read(campaign)
            assert record
            record = with_current_wording(campaign, record)
            folder.write(record, redraw=True)
        results[campaign.name] = reproduce.judged(campaign, record, [])
    reproduce.write_page({name: results[name] for name in archive}, results[reproduce.NEW_TABLE])


if __name__ == "__main__":
    main(sys.argv[1:])
