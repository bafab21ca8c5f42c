"""Orange's Learner, Model and Table over core and events. Nothing here imports Qt."""
