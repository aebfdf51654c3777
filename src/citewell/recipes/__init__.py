"""Jobs built from the research steps and the checker."""
