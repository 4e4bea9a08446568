"""Finds out why a clause failed: asks the target again, and sees which mistake gives the same answers."""
