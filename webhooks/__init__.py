"""Turns signed GitHub deliveries into small typed events."""
