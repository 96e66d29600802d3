"""The parts of a reply, and how they are counted."""

from promptvet.constraints.replies.counting import COUNTED_UNITS, counts_of
from promptvet.constraints.replies.layout import Layout
from promptvet.constraints.replies.passage import Passage
from promptvet.constraints.replies.syntax import syntax_fault

__all__ = ["COUNTED_UNITS", "Layout", "Passage", "counts_of", "syntax_fault"]
