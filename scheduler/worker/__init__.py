"""`minisched worker`: runs the attempts that the scheduler hands to it."""
