"""From feature columns to finite, scaled numbers."""
