"""Generated inspection scenes with exact masks, for the demo, tests, benchmarks and training."""
