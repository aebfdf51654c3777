"""A finished run as a script for two hosts, and as sound."""
