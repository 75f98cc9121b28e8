name: research
description: Answer a question from your sources, with every claim traced and the serious risks stress-tested.
domain: research

inputs:
  sources:
    description: What may be cited. @path of a file or folder (text, Markdown, HTML, PDF, CSV), or URLs.
    required: true
    sources: true
  audience:
    description: Who reads the briefing, and what they must decide.
    default: an executive who must decide, and has five minutes

stages:
  - id: discover
    role: Source Discovery Subagent
    prompt: |
      Judge the sources for this question:

      {{.goal}}

      They lie in {{.inputs.sources}}, and nothing else may be cited. Read every one; a PDF or a web
      page has its text beside it, in NAME.txt. Where a case rates the same source or its kind, or sets
      a standard for valid data, apply it. Ask who wrote each, when, how they could know, and what they
      gain if it is believed.

      Write ratings.md in this form, with one row for each source, under its own file name:

      ## Source reliability

      | Source | Reliability | Why |
      |---|---|---|
      | FILE | high, medium or low | one sentence |

      ## Gaps

      What the question needs and no source gives, and where sources disagree.

      In Japanese, the headings are 情報源の信頼性 and 不足している情報, and the columns 情報源, 信頼性 (高, 中, 低) and 理由.
    notes: [ratings.md]
    harvest: {source_reliability: "ratings.md#Source reliability|情報源の信頼性"}
    gates:
      - source_ratings: {path: ratings.md, sources: "{{.inputs.sources}}"}

  - id: fact_check
    role: Fact Checker and Risk Analyst Subagent
    prompt: |
      Establish the facts and the risks that bear on this question:

      {{.goal}}

      Use only the sources in {{.inputs.sources}}, and prefer those that ratings.md trusts. Where two
      disagree, state both. Look for each oversight that the cases record: it may be here too.

      Write risks.md in this form:

      ## Facts

      - One fact in one sentence, with the source's own figures.[^1]

      ## Risk matrix

      | ID | Risk | Likelihood | Impact | Mitigation | Source |
      |---|---|---|---|---|---|
      | R1 | what could go wrong | 1 to 5 | 1 to 5 | a concrete step | [^2] |

      [^1]: FILE "the words that say so"
      [^2]: FILE.pdf p. 3 "the words that show the risk"

      Give at least two risks. Every fact and every risk needs a footnote. Copy each quote exactly, in
      the source's language, as one unbroken clause. Every figure of a sentence, dates too, must be in one of
      its footnotes, unrounded. For what only the question tells, add one like [^3]: question "its words".

      In Japanese, the headings are 事実 and リスクマトリックス, and the columns ID, リスク, 発生可能性, 影響度, 対策 and 出典.
    outputs: [risks.md]
    gates:
      - citations: {path: risks.md, sources: "{{.inputs.sources}}", question: "{{.goal}}", skip: [Risk matrix, リスクマトリックス, リスクマトリクス]}
      - risk_matrix: {path: risks.md, sources: "{{.inputs.sources}}", question: "{{.goal}}", scenarios: false, min_risks: 2}

  - id: synthesize
    role: Quantitative and Legal Synthesis Subagent
    prompt: |
      Work out what the facts in risks.md mean for this question:

      {{.goal}}

      Compare, and compute the totals, shares and changes that decide it. Set out each contract term or
      rule that binds the decision, as the source words it. If a case keeps a synthesis template for
      such a question, follow it.

      Write synthesis.md in this form:

      ## Analysis

      One finding in each sentence.[^1] Sales grew by (90 - 80) / 80 = 12.5%.[^2]

      ## Synthesis template

      The steps of your analysis, without this question's names or figures, for the next analyst to reuse.

      [^1]: FILE "the words that say so"
      [^2]: FILE "sales rose from 80 to 90"

      Every sentence of the analysis needs a footnote, defined in this file, that quotes a source in
      {{.inputs.sources}} exactly, or the question as [^3]: question "its words". Each figure must be in
      one of its quotes, unrounded, or be calculated from quoted figures in the sentence itself.

      In Japanese, the headings are 分析 and 統合テンプレート.
    notes: [synthesis.md]
    harvest: {synthesis_template: "synthesis.md#Synthesis template|統合テンプレート"}
    gates:
      - citations: {path: synthesis.md, sources: "{{.inputs.sources}}", question: "{{.goal}}", skip: [Synthesis template, 統合テンプレート]}
      - file: {path: synthesis.md, matches: '(?i)^#+[ 　]+(Synthesis template|統合テンプレート)\s*\n\s*[^#\[\s]'}

  - id: stress_test
    role: Scenario Stress Test Subagent
    prompt: |
      Stress-test the risks in risks.md, for this question:

      {{.goal}}

      Write a scenario for each risk whose likelihood times impact is 12 or more, or whose impact is 5.
      If there is none, take the highest. Choose a shock that is severe but plausible, and apply the risk
      heuristics that the cases keep.

      Write stress.md in this form:

      ## R1: what happens

      - sales = $80 million [^1]
      - drop = 25% (assumed)
      - loss = sales * drop = $20 million

      Whether the mitigation would be enough, with no new figures.

      ## Risk heuristics

      - A rule of thumb that these scenarios suggest for judging such risks elsewhere.

      [^1]: FILE "the words that hold the figure"

      Give each input a line, with its unit: a footnote, defined in this file, that quotes a source in
      {{.inputs.sources}} exactly, or the question as [^2]: question "its words"; or (assumed) for your own
      shock. Each scenario must compute with at least one quoted figure. A formula uses the names above it
      and + - * / ^, and its result is recomputed.

      In Japanese, write (仮定) for (assumed), and the last heading is リスク評価の経験則.
    outputs: [stress.md]
    harvest: {risk_heuristics: "stress.md#Risk heuristics|リスク評価の経験則"}
    gates:
      - risk_matrix: {path: stress.md, matrix: risks.md, sources: "{{.inputs.sources}}", question: "{{.goal}}"}
      - file: {path: stress.md, matches: '(?i)^#+[ 　]+(Risk heuristics|リスク評価の経験則)\s*\n\s*[^#\[\s]'}

  - id: brief
    role: Executive Briefing Subagent
    prompt: |
      Answer this question for {{.inputs.audience}}:

      {{.goal}}

      Draw on synthesis.md, risks.md and stress.md, and add nothing to them. Put the decision first, then
      the few facts that carry it, then the worst scenario and its mitigation. Lean on no source that
      ratings.md distrusts, and repeat no oversight that the cases record. Keep to one page.

      Write brief.md in this form:

      # The decision, as a headline

      ## Why

      One fact in each sentence.[^1]

      ## Risks

      If sales dropped by an assumed 25%, the loss would be $20 million.[^2][^3] We recommend the mitigation.

      ## Next steps

      - Approve the plan, or another request with no figures.

      [^1]: FILE "the words that say so"
      [^2]: stress.md "drop = 25% (assumed)"
      [^3]: stress.md "loss = sales * drop = $20 million"

      Every statement needs footnotes, defined in this file, whose quotes are exact and hold each of its
      figures. Quote the sources in {{.inputs.sources}}, or the question as [^4]: question "its words". For a
      scenario, quote its lines of stress.md, say "if" or "would" (場合), and tell the reader which of its inputs
      are only assumed. Headings need no footnote. Nor does your own advice, if it has no figure and is worded
      as a request or "We recommend ..." (〜してください, or 〜を推奨します with no は or が).

      In Japanese, the headings are 理由, リスク and 次のステップ.
    outputs: [brief.md]
    gates:
      - citations: {path: brief.md, sources: "{{.inputs.sources}}", question: "{{.goal}}", scenarios_from: stress_test}
      - file: {path: brief.md, min_words: 30}
