"""Datasets: the corpus type, its file formats, downloads, importers, and the cache of converted data."""
