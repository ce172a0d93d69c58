"""Speed beside open peers, at equal accuracy: python -m benchmarks."""
