"""The memory that a campaign's cells need, and the refusal of those that cannot fit."""

from ..campaign.plan import Campaign, Variant, cell_name
from ..errors import InputError


def size_text(size: float) -> str:
    return f"{size / 2**30:,.1f} GB" if size >= 2**30 else f"{size / 2**20:.0f} MB"


def peak_bytes(variant: Variant) -> int:
    """For a tuned variant, with the top of each range."""
    experiments = [variant.experiment]
    if search := variant.search:
        tops = ({path: span.ends[1]} for path, span in search.ranges.items() if span.ends)
        experiments += map(search.build, tops)
    return max(experiment.memory_bytes() for experiment in experiments)


def refuse_oversized(campaign: Campaign, variants: list[Variant], memory: int) -> None:
    for variant in variants:
        if (needed := peak_bytes(variant)) > memory:
            name = cell_name(variant.arm, variant.point)
            raise InputError(
                f"{campaign.path or campaign.name}: A cell of {name} "
                f"needs about {size_text(needed)} of memory, and {size_text(memory)} is free. "
                "Use fewer units or samples, or a larger machine."
            )
