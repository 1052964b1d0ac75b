# Beyond about 20 Lyapunov times, this measures how well our integrator's own step is learnt:
# by then, two solvers of the same equations disagree.
title: Free-running forecasts of Lorenz-63, each arm tuned with the same budget
task: {kind: lorenz, interval: 0.02, warmup: 100, free_run: {steps: 2400, starts: 50, threshold: 0.4}}
reservoir: {kind: random, units: 400, connectivity: 0.01, precision: double, spectral_radius: 0.1, input_bias: 1}
readout: ridge
seeds: {start: 1, count: 10}
baseline: tanh
arms:
  tanh: {}
  A: {reservoir: {activation: lorentz}}
  hypercube: {reservoir: {kind: hypercube, dim: 8, history_depth: 1}}    # single precision only
  nvar: {reservoir: {kind: nvar, delays: 1, degree: 6}}
tune:
  budget: 16
  ranges:
    reservoir.spectral_radius: {log: [0.0001, 1]}
    reservoir.input_scaling: {log: [0.02, 0.5]}
    reservoir.degree: {integer: [2, 12]}

expect:
  - {metric: valid_time, arm: nvar, min: 30}
  - {metric: valid_time, arm: tanh, min: 25}
