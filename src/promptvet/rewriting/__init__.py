"""Rewriting and fixing prompts, each edit checked against the original."""

from promptvet.rewriting.fixing import Fixed, fix
from promptvet.rewriting.model import Change, Rewrite, Target, Variant
from promptvet.rewriting.rewriter import rewrite

__all__ = ["Change", "Fixed", "Rewrite", "Target", "Variant", "fix", "rewrite"]
