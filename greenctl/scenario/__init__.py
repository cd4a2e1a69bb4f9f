"""The language: models, YAML with positions, references and diagnostics."""
