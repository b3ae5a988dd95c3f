"""The commands, a file each: from options and ids to rows and notices."""
