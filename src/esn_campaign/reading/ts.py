"""Read the `.ts` format of the UEA and UCR archives, which has a line for each sequence."""

import numpy as np

from ..errors import InputError, quoted
from ..files import File
from ..numerics.arrays import Float64
from .formats import unpacked
from .sequences import Stacked, stack

_ANSWERS = {"classlabel": "label", "targetlabel": "target"}


def parse_ts(file: File) -> Stacked:
    text = unpacked(file).decode("utf-8-sig", errors="replace")
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line and line[0] not in "#%"]
    tags = [line[1:].lower().split() for _, line in lines if line[0] == "@"]
    body = [(number, line) for number, line in lines if line[0] != "@"]
    if ["data"] not in tags or not body:
        raise InputError(f"{file.name}: A .ts file has a line `@data`, and then its sequences.")
    switched_on = {tag[0] for tag in tags if tag[1:2] == ["true"]}
    if "timestamps" in switched_on:
        raise InputError(f"{file.name}: Time stamps are not read. Save it with even steps.")
    answer = next((name for tag, name in _ANSWERS.items() if tag in switched_on), None)
    classes = {name for tag in tags if tag[:1] == ["classlabel"] for name in tag[2:]}

    sequences, answers = [], []
    for number, line in body:
        place, channels = f"{file.name}, line {number}", line.split(":")
        if answer:
            answers.append(channels.pop().strip())
        if not channels or (classes and answers[-1].lower() not in classes):
            raise InputError(
                f"{place}: It ends in {quoted(line.rpartition(':')[2])}, where a colon and a "
                f"{answer} that the header allows should be. Correct the line or the header."
            )
        sequences.append(_steps(channels, place))
        if sequences[-1].shape[1] != sequences[0].shape[1]:
            raise InputError(
                f"{place}: It has {len(channels)} channel(s), but the first sequence has "
                f"{sequences[0].shape[1]}. Correct or remove the line."
            )
    places = np.array([number for number, _ in body])
    lengths = np.array([len(each) for each in sequences])
    extra = {answer: np.repeat(np.array(answers, object), lengths)} if answer else {}
    return stack(file.name, np.concatenate(sequences), lengths, extra, places, "line")


def _steps(channels: list[str], place: str) -> Float64:
    cells = [channel.replace("?", "nan").split(",") for channel in channels]
    if len({len(channel) for channel in cells}) > 1:
        raise InputError(f"{place}: Its channels differ in length. Mark missing values with `?`.")
    try:
        return np.array(cells, float).T
    except ValueError as error:
        cell = str(error).rpartition(": ")[2].strip("'")
        raise InputError(f"{place}: {quoted(cell)} is not a number. Correct it.") from None
