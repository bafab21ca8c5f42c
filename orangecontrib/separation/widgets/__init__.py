"""The canvas category. Widgets hold settings and controls, and call the learners."""
