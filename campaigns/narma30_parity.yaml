# The archived table with fresh data, reservoir and readout for each of 30 seeds.
title: NARMA-30 over 30 replicates, A against tanh at the archived operating points
task: {kind: narma, variant: archive, order: 30}
reservoir: {dim: 8, seeding: archive}
readout: {kind: hcnn, epochs: 600, batch_size: 128}
seeds: {start: 1, count: 30}
sweep:
  reservoir.history_depth: [28, 30, 32, 34, 36]
baseline: tanh
margin: {nrmse: 0.002}    # fixed before the first run
arms:
  A:
    reservoir:
      activation: {kind: lorentz, gamma: 1.1, inv_sigma2: 250}
      spectral_radius: 0.92
      input_scaling: 0.019
  tanh:
    reservoir: {activation: tanh, spectral_radius: 0.95, input_scaling: 0.1}
