"""What a method sees, for each of the four families.

A problem holds training data only. Queries come apart from it, and the truth stays with the evaluator.
Users, items and topics are numbered in a shuffled order, so neither an id nor a position carries a label.
"""
