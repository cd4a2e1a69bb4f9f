"""`test`: scenarios' expectations and snapshots."""
