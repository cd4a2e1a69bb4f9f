"""The kernel as environments for users' own policies and learners."""
