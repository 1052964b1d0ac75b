"""Arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError

if TYPE_CHECKING:
    from ..campaign.plan import Campaign


def _campaign_names(incomplete: str) -> list[str]:
    from ..campaign.source import bundled_folder, campaigns_in

    local = [str(path) for path in campaigns_in(Path(f"{incomplete}x").parent)]
    named = [
        p.stem for folder in (Path("campaigns"), bundled_folder()) for p in campaigns_in(folder)
    ]
    return [name for name in dict.fromkeys([*local, *named]) if name.startswith(incomplete)]


_WHICH = "A path, a name in ./campaigns, or a bundled campaign."

OneCampaign = Annotated[
    str, typer.Argument(metavar="CAMPAIGN", help=_WHICH, autocompletion=_campaign_names)
]
Campaigns = Annotated[
    list[str], typer.Argument(metavar="CAMPAIGN...", help=_WHICH, autocompletion=_campaign_names)
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The results folder (default: results/NAME).")
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", min=1, metavar="N", help="How many cells run at once (default: all cores)."
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Compute on this Dask scheduler's workers.")
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="SELECTOR", help="Only these cells, such as arm=A,seed=1. Repeatable."),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="PATH=VALUE", help="Override a setting, such as readout.epochs=10."
    ),
]


def load_all(
    names: list[str], out: Path | None, overrides: list[str] | None = None
) -> list["Campaign"]:
    """Every campaign is validated before any is run."""
    from ..campaign.load import load_campaign

    if out and len(names) > 1:
        raise InputError("--out is the folder of one campaign. Give them one at a time.")
    campaigns, messages = [], []
    for name in names:
        try:
            campaigns.append(load_campaign(name, overrides or ()))
        except InputError as error:
            messages += error.messages
    if len({campaign.name for campaign in campaigns}) < len(campaigns):
        messages.append(
            "Two of these campaigns have one name, and so one results folder. Use --out for each."
        )
    if messages:
        raise InputError(*messages)
    return campaigns
