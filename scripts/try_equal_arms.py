"""Count false verdicts between arms that differ only in the luck of their searches.

Copies of one arm are tuned on the standard suite, each with other random draws. Every pair of them
is then judged as a campaign of two arms would be.
"""

import itertools
from collections.abc import Mapping
from dataclasses import replace

from esn_campaign.analysis.record import Record
from esn_campaign.analysis.suite import compare_tasks
from esn_campaign.campaign.load import load_campaign
from esn_campaign.campaign.plan import Campaign, Search, SearchKey
from esn_campaign.runner.runner import Tally
from esn_campaign.workflows import open_workers, run

COPIES = [f"copy {number}" for number in range(1, 13)]


class WithOtherDraws(Campaign):
    def searches(self, selection: Mapping[int, list[int]] | None = None) -> dict[SearchKey, Search]:
        found = super().searches(selection).items()
        return {key: replace(search, sampler_seed=at) for at, (key, search) in enumerate(found)}


def has_false_verdict(record: Record, pair: tuple[str, str]) -> bool:
    variants = [variant for variant in record.variants if variant.arm in pair]
    two = record.model_copy(update={"arms": [*pair], "baseline": pair[0], "variants": variants})
    (overall,) = compare_tasks(two)
    return any(each.verdict in ("better", "worse") for each in (overall, *overall.parts))


def main() -> None:
    pairs = list(itertools.combinations(COPIES, 2))
    for per_seed in (True, False):
        arms = {name: {} for name in COPIES}
        campaign = load_campaign(
            {"tasks": "standard", "tune": {"per_seed": per_seed}, "arms": arms}
        )
        with open_workers(None, None) as workers:
            record = run(WithOtherDraws(**vars(campaign)), None, workers, Tally()).record
        false = sum(has_false_verdict(record, pair) for pair in pairs)
        print(f"per_seed: {per_seed}. {false} of {len(pairs)} suites have a false verdict.")


if __name__ == "__main__":
    main()
