"""Save a trained model to a file, load it again, and predict other data with it."""
