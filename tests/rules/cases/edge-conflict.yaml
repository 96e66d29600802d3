pass:
  two ends: "Always end with a question. Never start your reply with a question."
  one holds the other: 'Start with "Dear". Begin with "Dear customer".'
  a limit on it: "No preamble longer than two sentences. Begin with a short preamble."
fail:
  a word that starts like not: 'End the note with a disclaimer. Place the list of sources at the very end of the note.'
  two openings: 'Start with "Hello". Begin your reply with "Summary:".'
  a ban: "End every reply with a question. Never end with a question."
  json: 'Respond only with JSON. End with "Thanks!"'
  no wording given: "No preamble. Open each reply with a short introduction."
