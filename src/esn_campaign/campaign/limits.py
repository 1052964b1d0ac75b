"""Input past these limits is refused at once."""

FILE_BYTES = 256 * 2**10
NESTING = 20
EXPANDED_VALUES = 200_000  # once aliases are written out
CELLS = 100_000  # tuning trials included
NAME_LENGTH = 200
