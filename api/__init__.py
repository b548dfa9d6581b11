"""The shop's JSON API, on the same operations and rules of access as its pages."""
