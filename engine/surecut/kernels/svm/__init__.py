"""The sums of an RBF support vector machine."""
