"""Whether an entry is about anything in the vocabulary. Methods mostly take that for granted."""
