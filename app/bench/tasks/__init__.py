"""What a data set asks of the agents, and the hidden tests that grade their answer."""
