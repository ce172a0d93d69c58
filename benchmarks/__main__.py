"""Every row beside its peer, then the budgets and the charts."""

from benchmarks import (
    budgets,
    charts,
    flexible,
    floaters,
    lowering,
    matrices,
    mesh_box,
    meshes,
    moorings,
    orbit_and_control,
    pile,
    rods,
    sheaves,
    tethers,
)
from benchmarks.measure import show

topics = [tethers, rods, sheaves, flexible, moorings, floaters, mesh_box, lowering, pile]
topics += meshes, matrices
show(row for topic in topics for row in topic.rows())
print()
budgets.show_budgets()
print()
orbit_and_control.show_all()
charts.draw()
