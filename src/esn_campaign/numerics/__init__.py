"""Random streams, the vector type and compilation: what the kernels are made of."""
