prompts: ["Sky over {{city}}?"]
providers:
  - id: openai:gpt-4o
    config:
      max_tokens: 30
      temperature: 0.1
      tools: [{type: function, function: {name: sky, parameters: {type: object, properties: {}}}}]
tests:
  - vars: {city: Oslo}
    assert: [{type: contains, value: clear}]
