"""What every layer may use: errors, wording, files, array types, compilation and trees."""
