"""Programs that are copied into a sandbox. They must run on Python 3.6, with nothing installed."""
