"""Scenes, environments and sites, as data."""
