"""The files of models and projects: their container, and the steps from older formats."""
