"""The manual as a site: its build, its theme, and the reference that is written from the code."""
