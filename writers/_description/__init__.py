"""What all tasks share in describing a model. Nothing here knows any one task."""
