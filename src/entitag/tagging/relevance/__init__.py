"""Estimating whether an entry is on topic, that is, about anything in the vocabulary. Methods assume so."""
