"""Where the time goes: waits, the time between two activities, and the process map."""
