from femrigid.analysis.static_stress import static as static
from femrigid.fem.matrices import mass_matrix as mass_matrix
from femrigid.fem.matrices import rigid_map as rigid_map
from femrigid.fem.matrices import stiffness_matrix as stiffness_matrix
from femrigid.fem.vibration import modes as modes
