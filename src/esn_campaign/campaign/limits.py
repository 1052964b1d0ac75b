"""Input past these limits is refused at once."""

import unicodedata

FILE_BYTES = 256 * 2**10
NESTING = 20
EXPANDED_VALUES = 200_000  # once aliases are written out
CELLS = 100_000  # tuning trials included
NAME_LENGTH = 200
NAME_RULE = f"1 to {NAME_LENGTH} printable characters"


def is_name(text: str) -> bool:
    hidden = any(unicodedata.category(character) == "Cc" for character in text)
    return not hidden and 0 < len(text.strip()) <= NAME_LENGTH
