"""Every compiled loop and speed trick. Nothing here knows of methods, queries or lists.

Importing numba costs more than a whole cached query. So the modules under `compiled/` are imported
only inside the functions that do bulk work.
"""
