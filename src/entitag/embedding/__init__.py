"""From texts to vectors: embedders, their plugins and the vector cache."""
