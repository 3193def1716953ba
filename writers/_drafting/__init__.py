"""From the options of `write` to metadata: the steps that each task composes."""
