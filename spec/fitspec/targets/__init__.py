"""Loading, binding and calling someone else's code."""
