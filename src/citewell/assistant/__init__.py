"""The chat assistant, its tools and its memory."""
