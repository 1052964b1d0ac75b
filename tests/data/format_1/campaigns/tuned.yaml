task: {kind: narma, warmup: 20, samples: 200}
reservoir: {dim: 5, history_depth: 2, seeding: library}
readout: {kind: hcnn, channels: 4, epochs: 2}
seeds: [1, 2]
tune: {budget: 6, ranges: {reservoir.input_scaling: {log: [0.01, 1]}}}
