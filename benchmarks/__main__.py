"""Every row beside its peer, then the budgets and the charts."""

from benchmarks import (
    budgets,
    charts,
    control_loop,
    flexible,
    floaters,
    lowering,
    matrices,
    mesh_box,
    meshes,
    moorings,
    orbit_and_control,
    pile,
    reports,
    rods,
    sheaves,
    tethers,
)
from benchmarks.measure import show

topics = [tethers, rods, flexible, moorings, control_loop, floaters, mesh_box, lowering, pile]
topics += sheaves, meshes, matrices, reports
show(row for topic in topics for row in topic.rows())
print()
budgets.show_budgets()
print()
reports.show_memory()
print()
orbit_and_control.show_all()
charts.draw()
