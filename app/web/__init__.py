"""What operators see in a browser or a monitoring system."""
