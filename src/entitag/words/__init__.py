"""From texts to words: tokens, stems, name matches and TF-IDF."""
