"""Lets `from writers.writer_utils import load_file` work, as under the old package's name."""

import sys

import writer_utils

sys.modules[__name__] = writer_utils
