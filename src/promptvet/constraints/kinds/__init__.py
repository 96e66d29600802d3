"""One module a kind of constraint: how it is read, checked on a reply, contradicted and said.

A module's `read(clause, document)` yields Mentions, each claiming the tokens that state it. It is
called only for sentences that match one of the module's `CUES`.
"""
