"""The reference records, which ship in the wheel."""
