"""What `writers.write`, `writers.read` and the other verbs do. None knows any one task."""
