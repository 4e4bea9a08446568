"""An executable specification of linear, polynomial and logistic regression."""
