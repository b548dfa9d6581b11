"""The shop's mail. Each one is a task, so no page waits for a mail server."""
