"""What outlives the process: runs, their recorded steps, episodes and chores."""
