"""The ball tree, its walks, and the exact distances and votes that end them."""
