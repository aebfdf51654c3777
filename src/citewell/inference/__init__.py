"""Local models and language models."""
