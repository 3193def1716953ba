"""What the `flatbuffers` package lacks in Python: checked reads, and plain values in and out."""
