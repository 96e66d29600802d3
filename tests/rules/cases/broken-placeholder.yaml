pass:
  a borrowed extension: {path: a.prompty, text: "---\nname: a\n---\nPlay {{sound:bell|horn}} now."}
  whole placeholders: "Summarise {{article}} for {audience} in ${language}, under $50K."
  nested JSON: 'Reply as {"a": {"b": {value}}} and nothing else.'
  sets and LaTeX: 'Simplify \frac{{a}+b}{c}, then list {{x}, {y}}.'
  JSX: "Write it so:\n\n```jsx\n<A style={{color}>{children}}</A>\n```"
  inline code: "A typo such as `{{name}` or a lone `{% if x %}` is an error."
  a tag that is only mentioned: "Explain what {% if %} does in Jinja."
  a long expression: "${KIND == 'web' ? `Cover the\n{routes}` : ''}"
  a block across turns:
    path: a.prompty
    text: "system:\nBe brief.\n{% for m in past %}\nuser:\n{{m.text}}\n{% endfor %}\n"
  raw text: {path: a.prompty, text: "Write {% raw %}{{x} and {% if %}{% endraw %}. {# {{y} #}"}
  Nunjucks: {path: a.njk, text: "{% if a === 1 %}A{% elseif b %}B{% endif %}"}
  Handlebars: {path: a.prompt, text: "{{#each xs}}{{{this}}}{{#if y}}!{{else}}?{{/if}}{{/each}}"}
  escapes in an f-string: {path: a.py, text: 'prompt = f"""Reply as {{"a": {{"b": {x}}}}} or {{y}}."""'}
  a format spec: {path: a.py, text: 'prompt = f"Round it to {x:.{digits}f} please."'}
  JSON in a plain string: {path: a.py, text: 'prompt = """Reply as {"a": 1} please."""'}
  a file with no engine: {path: CLAUDE.md, text: "Never leave {{name} in a page."}
fail:
  a missing brace:
    text: "Summarise {{article} for {{audience}}."
    quote: "{{article}"
    severity: medium
    fixed: "Summarise {{article}} for {{audience}}."
  a missing brace in Jinja:
    path: a.prompty
    text: "Reply as {\"to\": \"{{ name }\"} now."
    severity: high
    fixed: "Reply as {\"to\": \"{{ name }}\"} now."
  a spare brace still renders: {path: a.prompty, text: "Greet {name}} now.", severity: medium}
  never closed: {text: "Greet {{name.", fixed: "Greet {{name}}."}
  dollar never closed: {text: "Reply in ${language today.", fixed: "Reply in ${language} today."}
  two slips: {text: "Greet {{a} and {{b} now.", count: 2}
  open block: {path: a.prompty, text: "{% if a %}A{% for b in c %}B{% endif %}", quote: "{% for b in c %}"}
  stray end: {text: "Be brief.\n{% endif %}", message: not open}
  open Handlebars block: {path: a.prompt, text: "{{#if a}}Be brief.", severity: high}
  a space in a name: {path: a.prompty, text: "Greet {{first name}}.", message: space}
  what only Jinja's parser sees:
    path: a.prompty
    text: "---\nname: a\n---\nsystem:\nBe brief.\nuser:\nHi.\nUse {{ a + }} here.\n"
    quote: "Use {{ a + }} here."
  JSON in a format string:
    path: a.py
    text: "PROMPT = 'Rate {text} as {\"score\": 1}.'\nPROMPT.format(text=t)\n"
    quote: '{"score":'
    severity: high
  a lone brace in a format string:
    path: a.yaml
    text: "_type: prompt\ntemplate: Define {word for me.\n"
    quote: "{"
