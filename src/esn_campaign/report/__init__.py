"""From a record to tables and figures, and from those to each format."""
