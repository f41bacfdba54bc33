"""Results as sentences, typed tables and charts, for the window, the terminal and every report."""
