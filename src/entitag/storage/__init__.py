"""Model files: writing them, checking them, and migrating those of earlier formats.

The cache of fitted models and vocabularies is here too, since it uses the same format.
"""
