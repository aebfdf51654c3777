"""The competitor brief: who competes, a table of checked cells, and what follows from it."""
