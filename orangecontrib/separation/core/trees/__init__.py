"""The built-in trees: binning, histograms, growing and scoring."""
