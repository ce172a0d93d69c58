"""Results for other programs.

- table, labelled: CSV; pandas and xarray
- paraview: VTU and PVD
- viewer_scene, viewer_loads: the shapes and the figures of the viewer
- viewer, page/: the viewer, as one offline HTML page
"""
