"""The API, by subject. docs/server.md lists its routes."""
