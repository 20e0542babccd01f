"""The order in which neurons act, the training loop, and its compiled form."""
