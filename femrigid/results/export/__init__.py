"""Results for other programs.

- table: CSV
- paraview: VTU and PVD
- viewer, page/: one offline HTML page
"""
