"""Size limits for a user's files. Each is far above real use, and is checked before the costly step."""

MAX_CELL_CHARS = 10_000_000
"""Also limits a line of a file that is read by lines."""
# These two are of the unpacked file.
MAX_WORKBOOK_BYTES = 2**30
MAX_PARQUET_BYTES = 2**34
MAX_XML_BYTES = 2**28
MAX_SHEET_ROWS = 2**20
LINES_BEFORE_HEADER = 50
