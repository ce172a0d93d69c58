"""Element families: each module binds kernels to the layout of their parameters."""
