"""Find a model's inputs among the columns of a table."""

from ..errors import InputError, quoted
from ..reading.dates import date_columns
from ..reading.order import tells_time
from ..reading.table import Table, folded_name
from .description import Reading


def find_columns(table: Table, reading: Reading) -> list[int]:
    """Find the inputs by name, or by position if the table or the training data has no names."""
    names, positions = [c.name for c in reading.inputs], [c.position for c in reading.inputs]
    if table.width == reading.width and [table.names[at] for at in positions] == names:
        return positions
    matches = [_named(table, name) for name in names]
    if all(len(found) == 1 for found in matches):
        return [found[0] for found in matches]
    if not (table.headers and (reading.named or any(matches))):
        return _by_position(table, reading)
    name, found = next(pair for pair in zip(names, matches, strict=True) if len(pair[1]) != 1)
    if found:
        raise InputError(f"{table.name} has {len(found)} columns {quoted(name)}. Keep one.")
    raise InputError(
        f"{table.name} has no column {quoted(name)}, which the model needs. "
        f"It has {table.titles(range(table.width))}. Add the column, or correct its name."
    )


def find_sequence_column(table: Table, reading: Reading) -> str | None:
    """Return the name or number of the column that tells sequences apart, if there is one."""
    if not reading.sequence:
        return None
    if reading.sequence.name and table.headers:
        return next((table.names[at] for at in _named(table, reading.sequence.name)), None)
    at = reading.sequence.position
    return (table.names[at] or str(at + 1)) if table.width == reading.width else None


def _named(table: Table, name: str) -> list[int]:
    exact = [at for at, each in enumerate(table.names) if each == name]
    alike = [at for at, each in enumerate(table.names) if folded_name(each) == folded_name(name)]
    return exact or alike


def _by_position(table: Table, reading: Reading) -> list[int]:
    """Find the inputs in a table that has either all the training columns or only the inputs.

    Columns of dates are not counted.
    """
    names, positions = [c.name for c in reading.inputs], [c.position for c in reading.inputs]
    dates = date_columns(table)
    found = [at for at in range(table.width) if at not in dates]
    trained = [at for at in range(reading.width) if at not in reading.dates or at in positions]
    wanted = ", ".join(names[:30])
    if len(found) == len(trained):
        columns = [found[trained.index(at)] for at in positions]
        if reading.named and len(found) == len(names) and columns != found:
            raise InputError(
                f"{table.name} has no column names, and the model's inputs ({wanted}) were in "
                "another order in its training data, so either could be meant. Name the columns."
            )
        return columns
    if table.width == reading.width and not dates:  # such as year and month, without their names
        return positions
    found = [at for at in table.filled_columns() if at not in dates]
    if len(found) > len(names):
        found = [at for at in found if not (table.names[at] and tells_time(table, at))]
    if len(found) == len(names):
        return found
    raise InputError(
        f"{table.name} has {len(found)} column(s) of data, and the model needs {len(names)}: "
        f"{wanted}. Give just those, in this order or under these names."
    )
