"""Rank scenes by their wording alone, and know when none fits."""
