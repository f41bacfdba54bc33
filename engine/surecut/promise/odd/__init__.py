"""Rows that go to review whatever their confidence, and the columns that can make them so."""
