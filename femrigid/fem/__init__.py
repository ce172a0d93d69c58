"""Global matrices of a mesh, its rigid map and its mass properties."""
