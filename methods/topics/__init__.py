"""Methods that predict clicks over a topic hierarchy."""
