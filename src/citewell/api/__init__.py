"""The jobs that the front ends start, and the public functions over them."""
