"""Running a model with LiteRT, as its metadata says. Needs the extra `run`, but for `results`.

`codegen` copies these definitions, and those in each task's `_inference`, into standalone
programs. What a pipeline uses must therefore import nothing from the rest of this project.
"""
