"""What a report says, page by page."""
