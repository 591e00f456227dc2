"""A corpus with its vocabulary, options and decisions: what the commands, the page and the server drive."""
