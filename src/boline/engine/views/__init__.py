"""The one door by which the campaign reaches a reader.

A view names each thing that it holds, so a new field on a record is a secret until it is added here. The referee's
view is a subclass with more fields: a player's has no empty places where secrets would be.
"""
