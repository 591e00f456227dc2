"""The models that methods and the tagger both build on: a kernel, co-occurrence and a small network."""
