"""A store at one revision: reading it, catching up with its changes, and using an older one."""
