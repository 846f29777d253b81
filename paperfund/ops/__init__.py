"""Setting up and operating a fund: init, doctor, scheduling and the GitHub workflow."""
