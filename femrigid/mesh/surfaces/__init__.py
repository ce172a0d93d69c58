"""From the polygons of a surface file to the boundary of one solid. `solid.py` leads."""
