"""From the formats that users bring to a folder of tables."""
