"""Keeping a store's graph and models fresh behind the answers. Nothing here knows of HTTP.

An `Edition` is the store as it was last read, with its models. `Recent` is what has been written
since. A `View` joins the two for an answer, and `Present` holds the newest of each. The
`Refresher` makes new editions, the `Writer` commits, and the `Follower` watches other writers.
"""
