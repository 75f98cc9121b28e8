// What the Go files beside this one send to the pages.

interface Answers {
  session: Session;
  changes: { cursor: string };
  loops: { loops: Row[]; next: string };
  inbox: { groups: Group[]; next: string };
  waiting: { count: number; more: boolean };
  loop: Loop;
  attempts: Attempt[];
  items: { items: Item[]; next: string };
  diff: { files: FileDiff[]; total: number };
  logs: { logs: Log[]; earlier: number };
  cases: { cases: Worth[]; total: number; per_page: number };
  case: CaseDetail;
  worth: { cases: Worth[]; total: number };
  trend: Trend;
}

type Deed = "resume" | "approve" | "reject" | "cancel";
type Params = Record<string, string | number | string[] | undefined>;

interface Session { project: string; language: string; grants: Grant[] }
interface Grant { namespace: string; name: string; roles: string[]; groups: string[]; may: Record<Deed, boolean> }
interface Usage { input_tokens: number; output_tokens: number; known_cost_usd: number; unpriced_tokens: number }

interface Row {
  id: string;
  seq: number;
  goal: string;
  pipeline: string;
  labels?: Record<string, string>;
  status: string;
  reason: string;
  interrupted: boolean;
  phase: string;
  stage: string;
  cycle: number;
  created: string;
  updated: string;
  usage: Usage;
}

interface Group { cause: string; detail: string; loops: Row[] }

interface Loop extends Row {
  detail: string;
  trace_id: string;
  trace_url: string;
  stages: Stage[];
  account: Share & { waiting: { text: string; count: number }[]; wasted: Usage; cycles: Cycle[] };
  own_logs: boolean;
  given: Case[];
  written: Case[];
}

interface Stage {
  id: string;
  role: string;
  status: string;
  needs: string[];
  criteria: string[];
  attempts: number;
  items: { total: number; completed: number; failed: number } | null;
  decidable: string;
  groups: string[];
}

interface Share { started_at: string; seconds: number; time: Record<string, number>; usage: Usage }
interface Cycle extends Share { cycle: number; steps: Step[] }

interface Step extends Share {
  kind: "phase" | "stage" | "wait";
  name: string;
  outcome: string;
  by?: string;
  faults: { cause: string; count: number }[];
}

interface Attempt {
  seq: number;
  cycle: number;
  outcome: string;
  digest: string;
  summary: string;
  blocked: string;
  feedback: string;
  usage: Usage;
  verdicts: Verdict[];
  cases: Case[];
  approval: { by: string; reason: string; override: boolean } | null;
}

interface Verdict {
  gate: string;
  passed: boolean;
  score: number | null;
  findings: { message: string; path: string; line: number }[];
  more: number;
}

interface Item { index: number; value: string; status: string; attempts: number; note: string }
interface FileDiff { path: string; diff: string; change: string; kind: string; note: boolean }
interface Log { seq: number; source: string; command: string; text: string; cut: boolean }
interface Case { file: string; type: string; title: string }

interface Worth extends Case {
  given: number;
  passed: number;
  recurred: number;
  standing: string;
  pinned: boolean;
  retired: boolean;
  with: [number, number];
  without: [number, number];
}

interface CaseDetail {
  worth: Worth;
  text: string;
  date: string;
  domain: string;
  trigger: string;
  source: string;
  pattern: string;
  artifact: string;
  is_diff: boolean;
  do: string[];
  dont: string[];
  guards: string[];
}

interface Trend { step: number; periods: { start: string; loops: number; passed: number; sampled: boolean }[] }

// What the pages are made of; see assets/dom.js.

type Props = Record<string, string | number | boolean | undefined | Record<string, string | number> | ((event: never) => unknown)>;
interface View { tag: string; props: Props; children: (View | string)[] }
type Child = View | string | number | false | null | undefined | Child[];
