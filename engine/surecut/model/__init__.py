"""The fitted pipeline, in numbers and reason codes: it decides rows and explains them."""
