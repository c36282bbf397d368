"""The parts of a worker. `app.worker` puts them together."""
