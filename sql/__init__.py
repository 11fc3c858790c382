"""Every relation, as a .sql file. This folder ships as `infixdb.sql`."""
