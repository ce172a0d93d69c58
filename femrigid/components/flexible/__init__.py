"""Bodies that bend: a floating frame on the mean axes, and the amplitudes of a few shapes.

- laws, kernels: the modes, their coupling to the frame's spin, and the ties of the interfaces
- ties: the motion of an interface, in NumPy
- build: from a reduced basis to nodes and batches
- flexible: `FlexibleBody` and its `Interface`
"""
