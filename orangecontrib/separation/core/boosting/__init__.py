"""The one boosting loop, with its providers of working sets and its update rules."""
