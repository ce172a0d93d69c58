"""URDF files: `document` parses one, `tree` reads it, `shapes` makes meshes, `build` models it."""
