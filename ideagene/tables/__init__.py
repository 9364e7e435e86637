"""The one reader of users' tables: separated text in any encoding that `decode` reads, and XLSX."""

from ideagene.tables.reading import NoHeader, Row, Table, read_table

__all__ = ["NoHeader", "Row", "Table", "read_table"]
