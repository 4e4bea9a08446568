"""Binding: working out which operation each of a target's definitions is, and how to call it.

Names propose and values decide. A definition that names an operation and runs as one is bound even if its
values are wrong, so that being wrong is no way to go unchecked.
"""
