"""The method `fusion` for interests, and the parts that only it uses."""
