"""The pieces that the kinds read a clause with: amounts, quoted terms, and what is asked for."""
