"""The old reader's words."""

import re

WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
