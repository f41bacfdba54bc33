"""The algorithms, and the catalog that names them."""
