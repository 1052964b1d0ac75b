"""Users' own Python: how it is named, read, run and tracked, for every part of the model."""
