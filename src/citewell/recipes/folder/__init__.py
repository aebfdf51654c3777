"""Research folders: from a writer's guideline to `research.md`. See docs/folders.md."""
