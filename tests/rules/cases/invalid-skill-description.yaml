pass:
  a block: {path: a/SKILL.md, text: "---\ndescription: >\n  Fills in\n  forms.\n---\nGo."}
  an unquoted colon is another fault: {path: a/SKILL.md, text: "---\ndescription: A: b\n---\nGo."}
fail:
  Claude Code still loads it: {path: .claude/skills/a/SKILL.md, text: "---\nname: a\n---\nGo.", severity: medium}
  absent: {path: a/SKILL.md, text: "---\nname: a\n---\nGo.", severity: high}
  blank: {path: a/SKILL.md, text: "---\ndescription: ' '\n---\nGo."}
  a list: {path: a/SKILL.md, text: "---\ndescription: [TODO]\n---\nGo.", quote: "description: [TODO]"}
