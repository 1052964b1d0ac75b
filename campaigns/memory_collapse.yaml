# All figures but 1003.6 are from earlier revisions of the note.
title: Linear memory capacity of tanh, and its collapse at radius 1.1
task: {kind: memory_capacity, warmup: 2000, samples: 15000, max_lag: 2000, ridge: 1e-4, seed: 12648430}
reservoir: {dim: 11, seeding: archive, input_scaling: 0.06}
seeds: [738956]
sweep:
  reservoir.spectral_radius: [1.0, 1.1]
  reservoir.history_depth: [1, 16, 64]
arms:
  tanh:
    reservoir: {activation: tanh}

expect:
  - {metric: total_mc, at: {spectral_radius: 1.0}, tolerance: 0.02, values: {1: 55.22, 16: 281.11}}
  - {metric: total_mc, at: {spectral_radius: 1.0}, tolerance: 0.05, values: {64: 1003.6}}
  - {metric: total_mc, at: {spectral_radius: 1.1}, tolerance: 0.02, values: {1: 53.92}}
  # These two are chaotic.
  - {metric: total_mc, at: {spectral_radius: 1.1}, tolerance: 0.6, values: {16: 1.13}}
  - {metric: total_mc, at: {spectral_radius: 1.1}, tolerance: 0.05, values: {64: 0.00}}
