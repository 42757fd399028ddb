"""What memory and disk hold after a step, and what each thing is called."""
