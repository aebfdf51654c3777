"""A language model as planner, quote finder and writer. Each prompt stands beside its step."""
