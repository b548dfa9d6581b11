"""What is declared: tables, keys, fields, entities and indexes, and their checks."""
