"""Speed and accuracy, measured outside the tests."""
