"""The process over time: its periods, and when it changed."""
