"""What each number that a cell reports means."""

import re
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Metric:
    label: str
    better: Literal["lower", "higher"] | None = None
    decimals: int | None = 4  # None: as many as the values need
    tolerance: float = 1e-6  # against the record; relative for values above 1
    ratio: bool = False  # whether tables show arm / baseline


METRICS = {
    "nrmse": Metric("NRMSE", "lower"),
    "r2": Metric("R²", "higher"),
    "nmse": Metric("NMSE", "lower"),
    "rmse": Metric("RMSE", "lower", None),
    "persistence_nrmse": Metric("Persistence NRMSE"),
    "persistence_r2": Metric("Persistence R²"),
    "persistence_rmse": Metric("Persistence RMSE", decimals=None),
    "valid_time": Metric("Valid time in Lyapunov times", "higher", 2, ratio=True),
    "valid_steps": Metric("Valid steps", "higher", 1, ratio=True),
    "still_valid": Metric("Share of starts still valid at the end", "higher", 2),
    "diverged": Metric("Share of starts that diverge", "lower", 2),
    "free_run_error": Metric("Mean log₁₀ error of a free run", "lower", 2),
    "climate": Metric("Distance from the true power spectrum", "lower", 3),
    "climate_floor": Metric("Distance between two true power spectra", decimals=3),
    "accuracy": Metric("Accuracy", "higher"),
    "errors": Metric("Misclassified rows", "lower", 1, tolerance=0),
    "baseline_rmse": Metric("Baseline RMSE", "lower", 6),
    "flags": Metric("Flagged windows", decimals=1, tolerance=0),
    "flagged_windows": Metric("Flagged windows"),
    "window_ratio": Metric("RMSE over baseline, window", decimals=1, tolerance=1e-4),
    "total_mc": Metric("TotalMC", "higher", 2, tolerance=1e-5, ratio=True),
    "k50": Metric("Last lag with r² > 0.5", "higher", 1, tolerance=0),
    "k10": Metric("Last lag with r² > 0.1", "higher", 1, tolerance=0),
    "k01": Metric("Last lag with r² > 0.01", "higher", 1, tolerance=0),
    "total_capacity": Metric("Total capacity", "higher", 2, tolerance=1e-4),
    "nonlinear_capacity": Metric("Nonlinear capacity", "higher", 2, tolerance=1e-4),
    "capacity": Metric("Capacity at degree", "higher", 2, tolerance=1e-4),
    "cut_off": Metric("Search cut off", decimals=1, tolerance=0),
    "redraws": Metric("Series redrawn", decimals=1, tolerance=0),
    "ridge_strength": Metric("Ridge strength", decimals=None),
    "best_epoch": Metric("Best epoch", decimals=1, tolerance=0),
    "realized_radius": Metric("Realized radius"),
    "lyapunov": Metric("Lyapunov exponent"),
    "chaotic": Metric("Chaotic", decimals=1, tolerance=0),
    "mean_slope": Metric("Mean slope of the activation"),
    "share_in_band": Metric("Share of pre-activations with |s| < σ"),
}


def metric(name: str) -> Metric:
    """Also for numbered ones, such as `capacity_3`. A name from a later release gets defaults."""
    numbered = re.fullmatch(r"(.*)_(\d+)", name)
    if numbered and numbered[1] in METRICS:
        family = METRICS[numbered[1]]
        return Metric(**{**vars(family), "label": f"{family.label} {numbered[2]}"})
    return METRICS.get(name) or Metric(name, decimals=None)
