"""Kernels printed by `femrigid.symbolic`. Never edit them: run `make generate`."""
