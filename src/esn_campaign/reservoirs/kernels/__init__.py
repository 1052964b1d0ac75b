"""The compiled step of reservoirs made of units, and the recurrent sums that it can call."""
