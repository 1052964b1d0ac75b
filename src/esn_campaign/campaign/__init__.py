"""Read a campaign file, validate it, and expand it into variants and cells.

`load` does this in three steps. `yaml_tree` parses the text and keeps its line numbers. `outline`
checks the top-level sections. `variants` combines the arms with the sweep, and has `assemble` make
an experiment of each combination. Errors are collected in `complaints`, so that the user sees them
all at once.
"""
