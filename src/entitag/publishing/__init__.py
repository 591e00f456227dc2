"""A collection as a static site: a page for each entry and entity, a search, and the graph."""
