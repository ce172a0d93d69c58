"""Models from elsewhere.

- moordyn/: MoorDyn's input files
- script: a Python script
"""
