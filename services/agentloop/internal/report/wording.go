package report

import "github.com/agentloop-dev/agentloop/pkg/api/eventsv1"

// wording is a report's own prose in one language. Findings stay as the gates gave them.
type wording struct {
	statuses                                     map[eventsv1.Status]string
	reasons                                      map[eventsv1.Reason]string
	overridden, overriddenBy, approvedBy         string
	goal, summary, whyRefused, gates, gateHeader string
	repaired, files, notes, agentsSaid           string
	criteria, earlier, memory                    string
	accepted, refused, notRun, waiting           string
	score, items, comma                          string
	added, changed, deleted                      string
	inCycle, wrote, read, leftOut                string
	footer, usage, cost                          string
}

var wordings = map[string]*wording{
	"en": {
		statuses: map[eventsv1.Status]string{
			eventsv1.Status_STATUS_RUNNING:   "Not verified: the loop has not finished.",
			eventsv1.Status_STATUS_ESCALATED: "Not verified: the loop needs a person.",
			eventsv1.Status_STATUS_COMPLETED: "Verified: every stage passed its gates.",
			eventsv1.Status_STATUS_FAILED:    "Not verified: the loop failed.",
			eventsv1.Status_STATUS_CANCELLED: "Not verified: the loop was cancelled.",
		},
		reasons: map[eventsv1.Reason]string{
			eventsv1.Reason_REASON_RETRIES_EXHAUSTED: "Its retries are spent.",
			eventsv1.Reason_REASON_BLOCKED:           "An agent says that the task cannot be done.",
			eventsv1.Reason_REASON_BUDGET:            "Its budget is spent.",
			eventsv1.Reason_REASON_INFRASTRUCTURE:    "Something that it needs does not work.",
			eventsv1.Reason_REASON_APPROVAL:          "Its work waits for approval.",
		},
		overridden:   "Not verified: a person accepted work that failed its gates.",
		overriddenBy: "**overridden by** %s", approvedBy: "approved by %s",
		goal: "Goal", summary: "Summary", whyRefused: "What the gates refused", gates: "Gates", gateHeader: "| Stage | Attempts | Gates |",
		repaired: "Tests that failed before and pass now", files: "Files", notes: "Other notes", agentsSaid: "What the agents said",
		criteria: "What the gates check", earlier: "Attempts that were refused", memory: "Memory",
		accepted: "passed", refused: "failed", notRun: "did not run", waiting: "waits for a person",
		score: " (score %.3g)", items: " (%.0f of %.0f items)", comma: ", ",
		added: "added", changed: "changed", deleted: "deleted",
		inCycle: "%s in cycle %d", wrote: "Wrote or strengthened %s", read: "Consulted %s", leftOut: "_Left out for length: %d._",
		footer: "agentloop loop %s · pipeline %s · cycles: %d · time: %s", usage: " · tokens: %s", cost: " · cost: $%s",
	},
	"ja": {
		statuses: map[eventsv1.Status]string{
			eventsv1.Status_STATUS_RUNNING:   "未検証: ループはまだ終了していません。",
			eventsv1.Status_STATUS_ESCALATED: "未検証: 人の対応が必要です。",
			eventsv1.Status_STATUS_COMPLETED: "検証済み: すべてのステージがゲートに合格しました。",
			eventsv1.Status_STATUS_FAILED:    "未検証: ループは失敗しました。",
			eventsv1.Status_STATUS_CANCELLED: "未検証: ループは中止されました。",
		},
		reasons: map[eventsv1.Reason]string{
			eventsv1.Reason_REASON_RETRIES_EXHAUSTED: "再試行の上限に達しました。",
			eventsv1.Reason_REASON_BLOCKED:           "エージェントが続行できないと報告しました。",
			eventsv1.Reason_REASON_BUDGET:            "予算を使い切りました。",
			eventsv1.Reason_REASON_INFRASTRUCTURE:    "実行環境に障害があります。",
			eventsv1.Reason_REASON_APPROVAL:          "成果物は承認待ちです。",
		},
		overridden:   "未検証: ゲートに不合格の成果物を人が受け入れました。",
		overriddenBy: "%s が**例外として承認**", approvedBy: "%s が承認",
		goal: "目的", summary: "概要", whyRefused: "不合格の理由", gates: "ゲート", gateHeader: "| ステージ | 試行回数 | ゲート |",
		repaired: "失敗から成功に変わったテスト", files: "ファイル", notes: "その他のメモ", agentsSaid: "エージェントの報告",
		criteria: "合格基準", earlier: "不合格になった試行", memory: "メモリ",
		accepted: "合格", refused: "不合格", notRun: "未実行", waiting: "承認待ち",
		score: "（スコア %.3g）", items: "（%.0f / %.0f 件）", comma: "、",
		added: "追加", changed: "変更", deleted: "削除",
		inCycle: "%s（サイクル %d）", wrote: "%s を記録・強化", read: "%s を参照", leftOut: "_長さの制限により %d 件を省略_",
		footer: "agentloop ループ %s · パイプライン %s · サイクル数: %d · 所要時間: %s", usage: " · トークン数: %s", cost: " · 費用: $%s",
	},
}
