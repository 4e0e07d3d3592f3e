"""Size limits for a user's files. Each is far above real use, and is checked before the costly step."""

MAX_CELL_CHARS = 10_000_000
"""Also limits a line of a file that is read by lines."""
# These five are of the unpacked file.
MAX_WORKBOOK_BYTES = 2**30
MAX_PARQUET_BYTES = 2**34
MAX_GZIP_BYTES = 2**32
MAX_JSON_BYTES = 2**30
MAX_EDGE_LIST_BYTES = 2**31
MAX_GZIP_RATIO, SMALL_GZIP_BYTES = 200, 2**25
"""Text packs 3 to 30 times, and a bomb 1,000 times. A file that is small unpacked may have any ratio."""
MAX_XML_BYTES = 2**28
MAX_SHEET_ROWS = 2**20
MAX_FILES = 100_000
"""Of one folder whose files make one table."""
LINES_BEFORE_HEADER = 50
