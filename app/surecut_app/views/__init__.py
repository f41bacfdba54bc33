"""One file a panel. Views show the state and emit signals; they start no work of their own."""
