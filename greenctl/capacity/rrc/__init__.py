"""The capacity study on users' RRC chains."""
