"""The scenario, the examples, and running one."""
