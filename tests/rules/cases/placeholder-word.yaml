pass:
  in mid-conversation: {path: prompts/again.md, text: You have sent that reply twice. Do something!}
  a condition: If something fails, print the error code.
  narrowed by a clause: Name something that is red and edible.
  someone else's choice: Reply in whatever language the user writes in.
  stuff as a verb: Explain how to stuff a turkey.
  things that are described: List five things that float.
  notes as the subject: List every TODO comment in main.py.
  a todo list: Build a todo app in React.
  a note in code: "Finish the function.\n```\n# TODO: handle errors\n```"
  a prohibition: Never leave a TODO.
  a story: My dog somehow opened the gate. Recommend one latch.
  a name: Who sang the song Whatever?
  a kind of thing: Tell me what kind of cloud brings hail.
  a condition of time: Print a warning whenever the disk is full.
fail:
  two in one sentence:
    text: Fix this code somehow so it works with something
    quote: somehow
    count: 2
  something: Write something for the newsletter.
  empty praise: Draw something nice.
  an afterthought: "Make the intro sound friendlier or something: {{intro}}"
  a whim: Use whatever library you want for the parser.
  stuff: Add caching and stuff to the API.
  a value to be decided:
    text: "Plan a dinner for six. Budget: TBD."
    quote: TBD
    severity: medium
  a note to self: "You are a shop assistant. TODO: add the refund policy."
  a note in brackets:
    text: Refunds are allowed within [TBD] days.
    quote: "[TBD]"
  a nonce word: Connect the doohickey to the database.
  a thing with a label: Finish the billing thing.
  no time:
    text: Send the report at some point.
    message: when
  an approximation: Make the banner green-ish.
