"""What the `beatwell` pytest fixture gives a test."""

from .stage import Stage
from .take import Onset, Take

__all__ = ["Onset", "Stage", "Take"]
