# Starts where the superseded sweep had both arms, and gives each the same search.
title: NARMA-30 at M 32, A against tanh, each tuned with the same budget
task: {kind: narma, variant: archive, order: 30}
reservoir: {dim: 8, history_depth: 32, seeding: archive, spectral_radius: 0.92, input_scaling: 0.04}
readout: {kind: hcnn, epochs: 600, batch_size: 128}
seeds: {start: 1, count: 10}
baseline: tanh
margin: {nrmse: 0.002}
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.5, inv_sigma2: 100}
  tanh:
    reservoir: {activation: tanh}
tune:
  budget: 60
  ranges:
    reservoir.spectral_radius: {linear: [0.8, 1.0]}
    reservoir.input_scaling: {log: [0.001, 0.5]}
