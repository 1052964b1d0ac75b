"""What a model file holds besides its arrays. A new field needs a default, for older files."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from ..analysis.migrations import ADDED
from ..reading import Layout


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Input(_Part):
    name: str
    position: int  # in the table that the model was trained on, from 0
    categories: list[str] = []  # none for a column of numbers


class Reading(_Part):
    """How the training data was read, so that other data can be read alike."""

    inputs: list[Input]
    width: int  # of the table that the model was trained on
    named: bool  # whether that table had a header, whose names other tables must then have
    dates: list[int] = []  # the positions of its columns of dates
    sequence: Input | None = None  # the column that told several series apart
    samples_per_input: int = 1
    layout: Layout = Layout()
    missing: tuple[str, ...] = ()
    fill: str | None = None
    match_case: bool | None = None
    check_dates: bool = True

    @property
    def channels(self) -> int:
        return sum(len(column.categories) or 1 for column in self.inputs)


class Description(_Part):
    release: str  # of esn-campaign
    cell: str
    methods: str
    seed: int
    reservoir: dict[str, Any]
    readout: dict[str, Any]
    plugins: list[str]  # the names of the user's files that it needs
    reading: Reading
    targets: list[str]
    classes: list[str]
    horizon: int
    warmup: int


def with_added_settings(section: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Add the settings that are newer than the file, with values that leave the model as it was."""
    entries = [e for e in ADDED if e.section == section and settings["kind"] in e.kinds]
    complete = {entry.name: entry.value for entry in entries} | settings
    if settings["kind"] == "stack":
        complete["layers"] = [with_added_settings(section, layer) for layer in settings["layers"]]
    return complete
