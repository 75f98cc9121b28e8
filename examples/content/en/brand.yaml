name: Potling
tone: A neighbour who is good with plants. Calm and exact, and never scolding.
use: [Potling]
avoid:
  - smart
  - effortless
  - black thumb
  - utilize: use
prefer:
  sensor: [device, gadget]
person: [we, you]
max_sentence_words: 22
max_passive: 15%
max_exclamations: 0
