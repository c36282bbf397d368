"""Wiring, and everything that people see: the command line, the server and GitHub."""
