"""Turn results into a record, and a record into comparisons and verdicts."""
