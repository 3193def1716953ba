"""A populated file, `[head][the original model][archive]`: reading its parts and splicing them."""
