"""The glue that lets Numba compile the rule's own methods. docs/architecture.md explains it.

Nothing here knows the rule, so a change to neuron.py, gates.py or losses.py needs none here.
"""
