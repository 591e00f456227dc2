"""Readers that turn each kind of file into a stream of records, without interpreting the cells."""
