"""Models from elsewhere.

- moordyn/: MoorDyn's input files
- urdf/: robots' URDF files
- script: a Python script
"""
