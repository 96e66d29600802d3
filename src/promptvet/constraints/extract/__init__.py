"""From sentences to constraints: what each sentence is for, what it binds, and how surely."""
