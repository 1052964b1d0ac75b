"""Compute chosen cells again, for what a record does not keep: predictions, states and models."""
