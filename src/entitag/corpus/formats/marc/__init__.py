"""MARC 21 bibliographic records, in binary (ISO 2709) or as MARCXML."""
