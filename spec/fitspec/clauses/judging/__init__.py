"""The reasoning that clauses of several chapters share."""
