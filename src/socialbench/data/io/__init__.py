"""Reading and writing tables as CSV, TSV, JSON Lines, Parquet and Excel."""
