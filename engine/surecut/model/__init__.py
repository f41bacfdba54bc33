"""The fitted pipeline: score, explain, save and load."""
