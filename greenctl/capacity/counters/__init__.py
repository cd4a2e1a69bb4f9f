"""The capacity study on an operator's counters. Arrays are [cell, period] unless they say."""
