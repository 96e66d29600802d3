"""promptfoo configs: the same messages and cases as promptfoo makes, or a refusal by name."""
