"""The method `fusion` for hashtags, and the parts that only it uses."""
