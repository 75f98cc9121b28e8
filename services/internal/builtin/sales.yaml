name: sales
description: Study one lead, write a sequence of emails for them alone, and pack it ready to send. Nothing is sent.
domain: sales

inputs:
  lead:
    description: What is known of the lead, such as news, plans and problems. Text, or @path to Markdown, JSON, YAML or a one-row CSV.
    required: true
  email: {description: The lead's email address., required: true, private: true}
  sender: {description: 'Who writes, like Sales Team <sales@example.com>.', required: true}
  postal_address: {description: The sender's postal address., required: true}
  opt_out: {description: An address or URL that takes opt-outs. By default the sender's address., default: ""}
  contact: {description: Where to ask or complain. By default the sender's address., default: ""}
  consent: {description: Why this lead may be written to. Japan's rules need it., default: "", private: true}
  rules: {description: "us, jp or both. With auto, the language decides.", default: auto}

agents:
  outbox:
    outbox:
      sequence: sequence.md
      folder: outbox
      from: "{{.inputs.sender}}"
      to: "{{.inputs.email}}"
      postal_address: "{{.inputs.postal_address}}"
      opt_out: "{{.inputs.opt_out}}"
      contact: "{{.inputs.contact}}"
      consent: "{{.inputs.consent}}"
      lead: "{{.inputs.lead}}"
      rules: "{{.inputs.rules}}"

stages:
  - id: icp
    role: ICP Analyst Subagent
    prompt: |
      We offer this: {{.goal}}

      What is known of the lead:
      {{.inputs.lead}}

      Write icp.md in under 200 words: who gains most from the offer, how well this lead fits, and the
      two or three facts about them that bear on it most, in the lead's own key words. Keep what is
      known apart from what you assume, and invent nothing. If a case records an assumption that proved
      wrong, do not make it again. If the lead plainly has no use for the offer, or is not to be contacted,
      report that you are blocked.
    notes: [icp.md]
    gates:
      - file: {path: icp.md, min_words: 30}
      - specificity: {path: icp.md, lead: "{{.inputs.lead}}", offer: "{{.goal}}"}

  - id: value_hypothesis
    role: Value Strategist Subagent
    prompt: |
      We offer this: {{.goal}}

      What is known of the lead:
      {{.inputs.lead}}

      From icp.md, write hypothesis.md in under 120 words: one fact about this lead, the problem that
      it probably causes them, how the offer would change that, and the question whose answer would
      prove you wrong. Claim no result or figure that the offer does not state. Prefer a value
      proposition with a good response rate, and avoid an angle that the cases show underperforms.
    notes: [hypothesis.md]
    harvest: {value_hypothesis: hypothesis.md}
    gates:
      - file: {path: hypothesis.md, min_words: 20}
      - specificity: {path: hypothesis.md, lead: "{{.inputs.lead}}", offer: "{{.goal}}"}

  - id: sequence
    role: Outreach Copywriter Subagent
    prompt: |
      We offer this: {{.goal}}

      What is known of the lead:
      {{.inputs.lead}}

      Write sequence.md: three plain-text emails from {{.inputs.sender}} that test hypothesis.md, in the
      language of the lead's facts. Head them "## Day 0", "## Day 4" and "## Day 10" (in Japanese
      "## 0日目" and so on). Under each heading put a line "Subject: ..." ("件名: ..."), a blank line,
      and a body of under 100 words.

      Open the first with a fact about this lead and why it made you write. Give the second a new fact
      or a useful idea. Let the third close politely. Each must use a fact in the lead's own key words,
      and end with one easy question. Reuse the kind of hook that the response rates or the positive
      cases favour, never their facts. Write no placeholder in brackets, no stock opener, no "Re:", and
      no address or opt-out line: the footer is added later.
    outputs: [sequence.md]
    harvest: {hook: "sequence.md#Day 0|0日目"}
    gates:
      - specificity: {path: sequence.md, lead: "{{.inputs.lead}}", offer: "{{.goal}}", min_messages: 3}
      - spam: {path: sequence.md, checks: [subject, wording]}

  - id: objections
    role: Objection Handler Subagent
    prompt: |
      We offer this: {{.goal}}

      What is known of the lead:
      {{.inputs.lead}}

      Read sequence.md as this lead would. Write objections.md: the three objections that they are
      likeliest to raise, each as a heading that starts with "## ", with a reply of two or three
      sentences under it. Grant what is true, answer from the facts about them, and promise nothing
      that the offer does not state. Start from the objections that the cases record.
    outputs: [objections.md]
    harvest: {objections: objections.md}
    gates:
      - file: {path: objections.md, min_words: 40, matches: '(?s)^## .*^## .*^## '}
      - specificity: {path: objections.md, lead: "{{.inputs.lead}}", offer: "{{.goal}}"}

  - id: dispatch
    role: Dispatch Preparer Subagent
    agent: outbox
    prompt: |
      Turn each message of sequence.md into a draft in outbox/, from 01.eml on, with the sender, the
      recipient and a footer that gives the postal address and the way to opt out. List them with their
      days in outbox/sequence.csv. Send nothing.
    outputs: [outbox]
    on_fail: sequence
    gates:
      - spam:
          path: outbox/*.eml
          rules: "{{.inputs.rules}}"
          postal_address: "{{.inputs.postal_address}}"
          checks: [identity, address, opt_out, subject, wording, ad_notice]
      - specificity: {path: outbox/*.eml, lead: "{{.inputs.lead}}", offer: "{{.goal}}", min_messages: 3}
      - file: {path: outbox/sequence.csv, contains: 03.eml}
