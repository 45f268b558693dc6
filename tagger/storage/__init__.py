"""Tables, queries, transactions and stored files. Queries return dataclasses."""
