"""What each runtime needs of a model: the machinery of rules, and those that tasks share."""
