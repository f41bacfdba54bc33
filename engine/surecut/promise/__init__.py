"""The goal, its proof on calibration rows, and the rules that decide a new row."""
