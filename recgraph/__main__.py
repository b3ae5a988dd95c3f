"""`python -m recgraph`."""

from .cli import main

if __name__ == "__main__":
    main()
