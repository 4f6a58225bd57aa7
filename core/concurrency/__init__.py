"""Sharing work among threads, and running it in a child process."""
