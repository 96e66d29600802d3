- input: And tomorrow?
  history:
    - user: Is it raining?
    - {role: assistant, content: It is.}
