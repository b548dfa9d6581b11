"""How a request reaches the table: over HTTP to AWS, or straight into the embedded engine."""
