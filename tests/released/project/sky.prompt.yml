model: openai/gpt-4o
modelParameters: {temperature: 0.5, maxTokens: 40}
messages:
  - {role: system, content: Answer in at most 20 words.}
  - {role: user, content: "Weather in {{city}}?"}
testData:
  - city: Oslo
