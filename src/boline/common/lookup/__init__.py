"""From a name as typed to the thing itself, among only what the viewer knows of.

What is hidden and what does not exist get the same refusal, and suggestions come from the same short list.
"""
