# Jaeger's protocol (GMD report 148, 2001): 400 units, 3,000 training steps, and trials that are
# driven for 1,000 steps and then run free for 84. His series came from Euler steps; ours does not.
title: The error 84 steps into a free run of Mackey-Glass
task: {kind: mackey_glass, warmup: 1000, samples: 3750, free_run: {steps: 84, starts: 50}}
reservoir: {kind: random, units: 400, connectivity: 0.02, precision: double}
seeds: {start: 1, count: 10}
tune:
  budget: 48
  metric: nrmse_84
  seeds: {start: 101, count: 4}
  ranges:
    reservoir.spectral_radius: {linear: [0.5, 1.3]}
    reservoir.input_scaling: {log: [0.03, 1]}
    reservoir.leak_rate: {linear: [0.1, 1]}
    reservoir.input_bias: {log: [0.03, 1]}

expect:
  - {metric: nrmse_84, of: geometric_mean, reference: 2.8e-4, max: 2.8e-4}
