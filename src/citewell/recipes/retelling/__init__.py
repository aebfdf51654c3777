"""What podcasts and posts share: a finished run's supported claims, told again."""
