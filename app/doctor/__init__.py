"""The checks of `agent-fix doctor`."""
