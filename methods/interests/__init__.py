"""Methods that cluster posts by interest."""
