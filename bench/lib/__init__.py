"""What the suites share. Each file in the folder above is a suite."""
