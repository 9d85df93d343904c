"""Networks, and the ways to get one."""
