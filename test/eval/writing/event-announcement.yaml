name: event-announcement
domain: copywriting
on_exhausted: fail
stages:
  - id: extract
    role: Fact Extractor
    prompt: From {{.inputs.source}}, write a JSON object with the event's name, its final date, its place and its price.
    outputs: [facts.json]
    gates:
      - command: {run: python3 -m json.tool facts.json}
      - file: {path: facts.json, contains: ["10", Old Library], not_contains: [3 May, May 3]}
  - id: write
    role: Community Newsletter Writer
    prompt: Announce the event in facts.json in two or three plain sentences, with only its final date.
    outputs: [announcement.md]
    gates:
      - file:
          path: announcement.md
          contains: Old Library
          not_contains: [3 May, May 3, "{"]
          matches: ['10(th)?( of)? May|May 10', '(?i)free']
          max_words: 60
