"""The method `fusion` for attributes, and the parts that only it uses."""
