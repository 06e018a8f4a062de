"""`make test-install`: a head node's life, from the packages' installation to their purge."""
