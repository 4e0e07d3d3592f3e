"""The method `fusion` for topics, and the parts that only it uses."""
