name: content
description: Find an angle, draft a hook and a story, refine the tone, check the facts, and package the text.
domain: copywriting

inputs:
  audience:
    description: Who will read it.
    default: the readers whom the goal implies, who are busy and new to the subject
  channel:
    description: Where it will appear.
    default: a blog post, unless the goal names another form
  guide:
    description: The brand's guide, in YAML or Markdown, as @path. The built-in one asks for plain writing.
    default: builtin
  sources:
    description: A file or folder of facts, as @path. Without it the text may make no claim that needs a source.
    default: ""
    sources: true
  max_grade:
    description: The highest school grade that the text may ask of its reader.
    default: 9
  min_words:
    description: The least length. Two Japanese characters count as a word.
    default: 40

stages:
  - id: angle
    role: Audience and Angle Researcher Subagent
    prompt: |
      Find the angle for this piece. Do not write the piece yet.

      {{.goal}}

      It is for: {{.inputs.audience}}. Its form: {{.inputs.channel}}.
      {{- with .inputs.sources}} The facts are in {{.}}: read them first.{{end}}
      If you were given cases, borrow from the angles that passed, and keep away from those that failed.

      Think of three angles, and keep the one that this reader would stop for and that the facts can
      carry. Write angle.md, under 300 words, with these headings:

      ## Audience (読者)
      What they already know, what troubles them, and what would make them doubt you.

      ## Angle (切り口)
      One or two sentences: the single idea of the piece, and why it suits this reader. It is kept for
      later pieces, so it must make sense alone.

      ## Support (根拠)
      {{if .inputs.sources}}Up to five facts, each with its file and the exact words there.
      {{- else}}Up to five points that need no figure, study or quotation, since you have no sources.{{end}}
    notes: [angle.md]
    harvest: {angle: "angle.md#Angle|切り口|Angle (切り口)"}
    gates:
      - file: {path: angle.md, min_words: 20, matches: "(?i)angle|切り口|アングル"}

  - id: draft
    role: Hook and Narrative Copywriter Subagent
    prompt: |
      Draft this piece from the angle in angle.md:

      {{.goal}}

      It is for: {{.inputs.audience}}. Its form: {{.inputs.channel}}.
      {{- if ne .inputs.guide "builtin"}} Follow the brand's guide in {{.inputs.guide}}.{{end}}

      Open with a `# ` title and a hook: one or two sentences on the reader's own problem, concrete
      enough that they could not open any other piece. If the cases hold hooks that passed, reuse their
      shape but not their words, and use no phrase that a case bans. Then tell one story: the problem,
      what changes, and why to believe it. End with one thing for the reader to do.

      Invent no figure, customer, quotation or study. Write only the piece, to draft.md, as Markdown
      with no code fence around it.
    notes: [draft.md]
    gates:
      - file: {path: draft.md, min_words: "{{.inputs.min_words}}"}
      - banned_phrases: {path: draft.md, guide: "{{.inputs.guide}}", cliches: true}

  - id: refine
    role: Critic and Tone Editor Subagent
    prompt: |
      Read draft.md as its most doubtful reader would ({{.inputs.audience}}). Where would they stop
      reading? What is vague, said twice, or could be said of any product? Does the hook keep to the
      angle in angle.md? Then rewrite the piece to answer your own critique.

      {{if ne .inputs.guide "builtin"}}Keep to every rule of the brand's guide in {{.inputs.guide}}. {{end -}}
      Give each sentence one idea, say who does what, and choose the short, everyday word. In Japanese,
      break up long runs of kanji and keep to one style, です・ます unless the guide says otherwise.
      Cut every cliché, and every phrase that a case bans. Keep the title, the facts and any footnotes,
      and add no fact.

      Write the whole revised piece, without your critique, to refined.md.
    notes: [refined.md]
    gates:
      - file: {path: refined.md, min_words: "{{.inputs.min_words}}"}
      - readability: {path: refined.md, max_grade: "{{.inputs.max_grade}}"}
      - banned_phrases: {path: refined.md, guide: "{{.inputs.guide}}", cliches: true}
      - brand_voice: {path: refined.md, guide: "{{.inputs.guide}}", min_score: 8.5}
      # For a model's opinion too, add:
      # - judge: {path: refined.md, rubric: "Would the hook stop this reader: {{.inputs.audience}}?", min_score: 8.5}

  - id: fact_check
    role: Proofreader and Fact Checker Subagent
    prompt: |
      Proofread refined.md for spelling, grammar and names. Then find each claim that a reader could
      check: a figure, a date, a statistic, a "studies show", a superlative such as "the fastest".
      {{if .inputs.sources}}
      Look for each in {{.inputs.sources}}. If it is there, put a footnote after the sentence, and
      define it at the end with the file's name and words copied exactly from it, figures included:

      The battery lasts 12 months.[^1]

      [^1]: FILE "the exact words that say 12 months"

      If the source says otherwise, correct the sentence. If no source has the claim, cut it.
      {{- else}}
      You have no sources, so cut each such claim or reword it to claim less, and add no footnote.
      {{- end}}

      Change no more than you must, since the tone has passed. Write the whole piece to checked.md.
    notes: [checked.md]
    gates:
      - file: {path: checked.md, min_words: "{{.inputs.min_words}}"}
      - citations: {path: checked.md, sources: "{{.inputs.sources}}", claims: checkable}

  - id: package
    role: Distribution Packager Subagent
    prompt: |
      Make checked.md ready to publish. Its form: {{.inputs.channel}}.

      Start with a `# ` title that would work alone in a feed or as an email's subject, with the hook
      as the first paragraph. Add subheadings if the piece is long, and make its one call to action
      easy to find. Keep its sentences and its footnotes, with their definitions, as they are. If it
      is a page or a post, end with a line or two to share it by, under "## Teaser" ("## 告知文" in Japanese).

      Add no claim, placeholder or remark of your own. Every gate reads this file again, because it is
      the one that is delivered.
      {{- if ne .inputs.guide "builtin"}} What you add must also follow {{.inputs.guide}}.{{end}} Write it to content.md.
    outputs: [content.md]
    harvest: {hook: content.md#top}
    gates:
      - file: {path: content.md, min_words: "{{.inputs.min_words}}", matches: '^# +\S', not_contains: ["TODO", "TBD", "Lorem ipsum"]}
      - readability: {path: content.md, max_grade: "{{.inputs.max_grade}}"}
      - banned_phrases: {path: content.md, guide: "{{.inputs.guide}}", cliches: true}
      - brand_voice: {path: content.md, guide: "{{.inputs.guide}}", min_score: 8.5}
      - citations: {path: content.md, sources: "{{.inputs.sources}}", claims: checkable}
