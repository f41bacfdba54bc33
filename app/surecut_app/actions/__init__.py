"""What the menus and buttons do: each starts a task and puts its result in the state."""
