"""A trained model outside its campaign: its file, and its predictions for other data."""
