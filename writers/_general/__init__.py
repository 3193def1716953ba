"""The task of a model that suits no other: it gets names, labels and files, and no more."""
