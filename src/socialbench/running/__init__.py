"""Running methods: one run, a suite of them, and the check against reference records."""
