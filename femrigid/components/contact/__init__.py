"""Contact between lines, bodies and obstacles.

- laws, penalty: the normal force, and its parameters
- friction, depenetration
- impacts: step control
- height_field: a surface over a grid
- primitives, narrow_phase, broad_phase: which shapes touch, and where
- kernels: the force and its tangent
- solids, colliders: shapes as primitives
- bundles: many lines as one collider
- build: a contact pair
- obstacles, contact: `Obstacle`, `Contact`
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
