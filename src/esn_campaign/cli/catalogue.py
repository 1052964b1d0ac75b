"""Commands that help to write a campaign."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError, suggestion
from .output import console, tell


def list_all(
    kind: Annotated[
        str | None, typer.Argument(help="Show this kind's equation and settings.")
    ] = None,
) -> None:
    """List the bundled campaigns and every kind of component."""
    import inspect

    from ..activations import ACTIVATIONS
    from ..campaign.sections import FAMILIES
    from ..campaign.source import bundled_folder, campaigns_in, read_campaign
    from ..report.document import Column, Table
    from ..report.formats.terminal import show_table

    def show(title: str, headings: tuple[str, ...], rows: list[list[str]]) -> None:
        show_table(Table(title, [Column(heading, False) for heading in headings], rows), console())
        print()

    families = [*FAMILIES.values(), ACTIVATIONS]
    if kind is None:
        titles = {
            p.stem: re.findall(r"(?m)^title: (.*)", read_campaign(p))
            for p in campaigns_in(bundled_folder())
        }
        show(
            "Bundled campaigns",
            ("name", "title"),
            [[n, t[0].strip('"')] for n, t in titles.items()],
        )
        for family in families:
            rows = [[name, (m.__doc__ or "").splitlines()[0]] for name, m in family.kinds.items()]
            show(f"{family.name.capitalize()}s", ("kind", "what it is"), rows)
        return
    member = next((f.member(kind) for f in families if f.canonical(kind) in f.kinds), None)
    if member is None:
        known = [name for family in families for name in family.kinds]
        raise InputError(f"There is no kind {kind!r}. {suggestion(kind, known)}")
    print(inspect.getdoc(member), end="\n\n")
    rows = []
    for name, field in member.model_fields.items():
        default = (
            "required" if field.is_required() else field.get_default(call_default_factory=True)
        )
        text = "" if default in (None, ()) else str(getattr(default, "kind", default))
        rows.append([name, text, field.description or ""])
    show("Settings", ("name", "default", "meaning"), rows)


def new(
    file: Annotated[Path, typer.Argument(help="The file to make.")] = Path("campaign.yaml"),
    suite: Annotated[
        bool, typer.Option("--suite", help="Compare one idea on the standard suite of tasks.")
    ] = False,
) -> None:
    """Write a commented starter campaign. It never overwrites a file."""
    from importlib import resources

    path = file if file.suffix.lower() in (".yaml", ".yml") else Path(f"{file}.yaml")
    name = "starter_suite.yaml" if suite else "starter.yaml"
    starter = resources.files("esn_campaign.campaign").joinpath(name).read_bytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as target:
            target.write(starter)
    except FileExistsError:
        raise InputError(f"{path} exists already. Choose another name.") from None
    tell(f"Wrote {path}. Edit it, then: esn-campaign run {path}")


def schema() -> None:
    """Print the JSON Schema of campaign files, for editors."""
    from ..campaign.schema import json_schema

    print(json.dumps(json_schema(), indent=1))
