"""Methods, one to a file, by family. `parts` holds what they share."""
