"""Finishing a file: the queue for a person, the audit of the rest, and learning from the answers."""
