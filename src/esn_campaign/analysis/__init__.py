"""From results to a record, and from a record to comparisons and verdicts."""
