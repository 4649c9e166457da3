"""The one description of what can be asked for. Flags, ids, keys, rows, names and titles derive from it."""
