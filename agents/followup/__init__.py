"""Work on a fix that has been proven once: answering feedback, and bringing in a base that has moved."""
