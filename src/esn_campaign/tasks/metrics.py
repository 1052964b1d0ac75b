"""What each number that a cell reports means."""

import re
from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Metric:
    label: str
    better: Literal["lower", "higher"] | None = None
    decimals: int | None = 4  # None: as many as the values need
    tolerance: float = 1e-6  # against the record; relative for values above 1
    ratio: bool = False  # whether tables show arm / baseline
    lower_bound_if: str | None = None  # the value that is above 0 if the true one may be higher


BASELINES = {
    "persistence": "persistence",
    "autoregression": "autoregression",
    "seasonal": "seasonal",
    "majority": "majority class",
}
"""Simple rules, with their headings. A cell gives a rule's NRMSE as `persistence_nrmse`, say."""

METRICS = {
    "nrmse": Metric("NRMSE", "lower"),
    "r2": Metric("R²", "higher"),
    "nmse": Metric("NMSE", "lower"),
    "rmse": Metric("RMSE", "lower", None),
    "valid_time": Metric(
        "Valid time in Lyapunov times", "higher", 2, ratio=True, lower_bound_if="still_valid"
    ),
    "valid_steps": Metric("Valid steps", "higher", 1, ratio=True, lower_bound_if="still_valid"),
    "still_valid": Metric("Share of starts still valid at the end", "higher", 2),
    "diverged": Metric("Share of starts that diverge", "lower", 2),
    "free_run_error": Metric("Mean log₁₀ error of a free run", "lower", 2),
    "climate": Metric("Distance from the true power spectrum", "lower", 3),
    "climate_floor": Metric("Distance between two true power spectra", decimals=3),
    "accuracy": Metric("Accuracy", "higher"),
    "balanced_accuracy": Metric("Balanced accuracy", "higher"),
    "errors": Metric("Misclassified rows", "lower", 1, tolerance=0),
    "symbol_error_rate": Metric("Symbol error rate", "lower", 5),
    "memory": Metric("r² at lag", "higher", tolerance=1e-5),
    "baseline_rmse": Metric("Baseline RMSE", "lower", 6),
    "flags": Metric("Flagged windows", decimals=1, tolerance=0),
    "flagged_windows": Metric("Flagged windows"),
    "window_ratio": Metric("RMSE over baseline, window", decimals=1, tolerance=1e-4),
    "total_mc": Metric(
        "TotalMC", "higher", 2, tolerance=1e-5, ratio=True, lower_bound_if="cut_off"
    ),
    "k50": Metric("Last lag with r² > 0.5", "higher", 1, tolerance=0),
    "k10": Metric("Last lag with r² > 0.1", "higher", 1, tolerance=0),
    "k01": Metric("Last lag with r² > 0.01", "higher", 1, tolerance=0),
    "total_capacity": Metric(
        "Total capacity", "higher", 2, tolerance=1e-4, lower_bound_if="cut_off"
    ),
    "nonlinear_capacity": Metric(
        "Nonlinear capacity", "higher", 2, tolerance=1e-4, lower_bound_if="cut_off"
    ),
    "capacity": Metric("Capacity at degree", "higher", 2, tolerance=1e-4, lower_bound_if="cut_off"),
    "cut_off": Metric("Search cut off", decimals=1, tolerance=0),
    "redraws": Metric("Series redrawn", decimals=1, tolerance=0),
    "ridge_strength": Metric("Ridge strength", decimals=None),
    "trust": Metric("Share of the forecast change that is kept", decimals=2),
    "best_epoch": Metric("Best epoch", decimals=1, tolerance=0),
    "realized_radius": Metric("Realized radius"),
    "lyapunov": Metric("Lyapunov exponent"),
    "chaotic": Metric("Chaotic", decimals=1, tolerance=0),
    "mean_slope": Metric("Mean slope of the activation"),
    "share_in_band": Metric("Share of pre-activations with |s| < σ"),
}


def metric(name: str) -> Metric:
    """Also for numbered ones, such as `capacity_3`. A name from a later release gets defaults."""
    rule, _, scored = name.partition("_")
    if rule in BASELINES and scored:
        return replace(metric(scored), label=f"{metric(scored).label} of {BASELINES[rule]}")
    numbered = re.fullmatch(r"(.*)_(\d+)", name)
    if numbered and numbered[1] in METRICS:
        family = METRICS[numbered[1]]
        flag = family.lower_bound_if and f"{family.lower_bound_if}_{numbered[2]}"
        return replace(family, label=f"{family.label} {numbered[2]}", lower_bound_if=flag)
    return METRICS.get(name) or Metric(name, decimals=None)
