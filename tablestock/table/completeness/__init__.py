"""What the stored rows must be complete for, and the record of what they are."""
