"""Isolated places to run repository code: Docker and bubblewrap behind one interface."""
