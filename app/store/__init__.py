"""What outlives the process: runs, their recorded steps, and episodes."""
