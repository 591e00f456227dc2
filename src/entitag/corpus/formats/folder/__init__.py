"""A folder with a file for each entry: notes, PDFs, or Annif's full-text corpora."""
