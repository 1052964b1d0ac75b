"""Users' own Python code, for any part of the model.

`base` has a plug-in's settings. `source` and `definition` read its file without running it, and
`loading` runs it. `tracking` notes the files that it opens, and `dependencies` tells whether they
have changed since. `objects` takes a function or class that is given from Python.
"""
