"""Reading cells, with one module for each kind of value.

One rule holds for all. A reader converts what has one meaning, leaves empty what says that it is not given,
and raises `ValueError` for what is ambiguous, with the cause and the option that settles it.
"""
