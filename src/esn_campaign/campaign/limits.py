"""Limits on the size of a campaign. One that exceeds them is refused before any work starts."""

import unicodedata

FILE_BYTES = 256 * 2**10
NESTING = 20
EXPANDED_VALUES = 200_000  # once aliases are written out
CELLS = 100_000
TUNING_CELLS = 1_000_000  # for trials and final rounds, which a record holds only in part
NAME_LENGTH = 200
NAME_RULE = f"1 to {NAME_LENGTH} printable characters"


def is_name(text: str) -> bool:
    has_control_character = any(unicodedata.category(character) == "Cc" for character in text)
    return not has_control_character and 0 < len(text.strip()) <= NAME_LENGTH
