"""Small helpers that every step uses, and that know nothing of tagging."""
