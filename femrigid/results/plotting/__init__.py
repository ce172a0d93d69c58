"""Pictures, by matplotlib.

- raster: a renderer with a depth buffer
- views: the model through a camera
- charts: tension and energy over time
- solids: a stressed solid in its own axes
- plot, stress, animation
- ranges: range graphs
"""
