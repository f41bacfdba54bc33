"""From cells to meaning: types, roles and the schema."""
