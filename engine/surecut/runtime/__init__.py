"""What every layer stands on: errors, jobs, threads, a child process, whole-file writes and saved state."""
