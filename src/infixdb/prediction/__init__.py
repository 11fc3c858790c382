"""What will become of the open cases: their remaining time, their outcome and their deadlines."""
