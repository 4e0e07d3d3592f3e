"""Records, and the files of a results folder."""
