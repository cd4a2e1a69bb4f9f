"""A result as terminal text, JSON, JUnit or HTML."""
