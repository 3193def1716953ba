"""Harnesses for fuzzing the readers of users' files with atheris."""
