"""A report's blocks as HTML or as a workbook."""
