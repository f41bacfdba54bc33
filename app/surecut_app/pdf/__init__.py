"""The report as a PDF, painted by Qt without any widget."""
