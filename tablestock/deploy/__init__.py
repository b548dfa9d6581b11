"""What goes to AWS: the table's definitions, the Lambda package and its stack."""
