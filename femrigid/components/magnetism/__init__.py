"""A planet's magnetic field, and the force on a line that carries a current through it.

- laws, kernels: the dipole, the Lorentz force and the motional emf
- magnetism: `MagneticDipole`, `ElectricCurrent`
"""
