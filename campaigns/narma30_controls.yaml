# Every recurrent arm has 256 units at tanh's archived operating point, with no bias and no tuning.
# narma30_tuned_controls gives them both.
title: NARMA-30, the hypercube beside simpler reservoirs and readouts
task: {kind: narma, variant: archive, order: 30}
seeds: {start: 1, count: 10}
baseline: hypercube + ridge
margin: {nrmse: 0.002}
x-hypercube: &hypercube {dim: 8, history_depth: 32, seeding: archive, spectral_radius: 0.95, input_scaling: 0.1}
x-hcnn: &hcnn {kind: hcnn, epochs: 600, batch_size: 128}
arms:
  hypercube + hcnn: {reservoir: *hypercube, readout: *hcnn}
  hypercube + ridge: {reservoir: *hypercube, readout: ridge}
  random + ridge:
    reservoir: {kind: random, units: 256, spectral_radius: 0.95, input_scaling: 0.1}
  cycle + ridge:
    reservoir: {kind: cycle, units: 256, spectral_radius: 0.95, input_scaling: 0.1}
  delay line + ridge:
    reservoir: {kind: delay_line, units: 64}
  delay line + hcnn:
    reservoir: {kind: delay_line, units: 64}
    readout: *hcnn
  nvar + ridge:
    reservoir: {kind: nvar, delays: 100, product_delays: 36}
  linear hypercube + hcnn:
    reservoir: {<<: *hypercube, activation: linear}
    readout: *hcnn
