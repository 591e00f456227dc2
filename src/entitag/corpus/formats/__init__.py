"""Each kind of file as one stream of records. What a record's cells mean is settled elsewhere."""
