"""Scripts that time socialbench beside a peer. They run from a checkout, and are not in the wheel."""
