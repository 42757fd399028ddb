"""What Compare and Skew share: one question at a time, with every control in the address bar."""
