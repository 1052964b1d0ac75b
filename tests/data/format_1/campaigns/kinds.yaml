task: {kind: narma, warmup: 20, samples: 200}
reservoir: {kind: random, units: 20}
seeds: [1, 2]
arms:
  random: {}
  cycle: {reservoir: cycle}
  cube: {reservoir: {kind: hypercube, dim: 5, history_depth: 2}}
