"""Opens, upgrades and copies the database, in SQLite or in PostgreSQL."""
