"""Hosts in namespaces, and the traffic between them. docs/testing.md shows how they fit."""
