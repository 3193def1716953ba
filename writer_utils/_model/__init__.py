"""Reading a model: what kind of file it is, its tensors and operators, and where its bytes lie."""
