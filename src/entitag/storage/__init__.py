"""Model files: writing them, checking them, and migrating those of earlier formats."""
