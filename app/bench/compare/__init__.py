"""Benches side by side."""
