"""From a YAML file, with its line numbers, to validated settings and cells."""
