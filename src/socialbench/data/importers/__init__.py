"""Importers, which convert other formats into a corpus folder."""
