"""A reservoir and a trained readout joined into a model, which predicts in the data's units."""
