package distil

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// wording is the prose of a case in one language. Findings stay as the gates gave them.
type wording struct {
	runOf, agentSaid, output                    string
	failureTitle, refused, instead              string
	checkFirst, followMend                      string
	refusedBelow, makeEdit, repeatEdit          string
	repeatChange, repeatOutcome                 string
	proof, stageProof                           string
	reuseChange, reuseOutput, reusePipeline     string
	deadEnd, skipCheck                          string
	failureEvidence, successEvidence, offeredBy string
	general, generalisedBy, anAgent             string
	labels                                      map[string]string
}

var wordings = map[string]*wording{
	"en": {
		runOf:           "A run of the %s pipeline",
		agentSaid:       "The agent said: ",
		output:          "The output ended:",
		failureTitle:    "Refused work on %s: %s",
		refusedBelow:    "The refused work is below.",
		makeEdit:        "consider the edit that passed: %s became %s in %s.",
		repeatEdit:      "change %s to %s in %s: %s.",
		refused:         "The work of the %s (stage %s of %s) was refused:",
		instead:         "What passed instead:",
		checkFirst:      "check this before handing in: %s",
		followMend:      "follow what passed instead, in %s.",
		repeatChange:    "repeat the refused work on %s, shown above: %s.",
		repeatOutcome:   "end the stage as this attempt did: %s.",
		proof:           "How it was verified:",
		stageProof:      "%s passed %s.",
		reuseChange:     "for a goal like this, look first at %s, where the diff above passed every gate.",
		reuseOutput:     "start from the verified %s, shown above, for a goal like this.",
		reusePipeline:   "use the %s pipeline for a goal like this; it passed every gate.",
		deadEnd:         "retry the dead end met at %s: %s.",
		skipCheck:       "reuse it without the check that proved it: %s",
		failureEvidence: "cycle %d, stage %s, gate %s",
		successEvidence: "every gate of %s passed by cycle %d",
		offeredBy:       "written by the agent of stage %s",
		general:         "The general lesson",
		generalisedBy:   ", generalised by %s",
		anAgent:         "an agent",
	},
	"ja": {
		runOf:           "パイプライン %s の実行",
		agentSaid:       "エージェントの報告: ",
		output:          "出力の末尾:",
		failureTitle:    "%s の作業が不合格: %s",
		refusedBelow:    "不合格になった成果物は次のとおり。",
		makeEdit:        "合格した編集を参考にする: %[3]s の %[1]s を %[2]s に変えた。",
		repeatEdit:      "%[3]s の %[1]s を %[2]s に変えない（%[4]s）。",
		refused:         "%[1]s の成果物（%[3]s のステージ %[2]s）は次の理由で不合格になった:",
		instead:         "代わりに合格した内容:",
		checkFirst:      "提出する前に次を確かめる: %s",
		followMend:      "%s は、代わりに合格した内容にならう。",
		repeatChange:    "%s に対する上記の作業を繰り返さない（%s）。",
		repeatOutcome:   "この試行と同じ終わり方をしない（%s）。",
		proof:           "検証の内容:",
		stageProof:      "%s は %s に合格した。",
		reuseChange:     "同様の目標では、まず %s を調べる。上記の差分はすべてのゲートに合格した。",
		reuseOutput:     "同様の目標では、検証済みの %s（上記）を出発点にする。",
		reusePipeline:   "同様の目標にはパイプライン %s を使う。すべてのゲートに合格した。",
		deadEnd:         "%s で行き止まりになった方法を再び試さない（%s）。",
		skipCheck:       "次の確認を省いたまま再利用しない: %s",
		failureEvidence: "サイクル %d、ステージ %s、ゲート %s",
		successEvidence: "%s の全ゲートにサイクル %d までに合格",
		offeredBy:       "ステージ %s のエージェントが記述",
		general:         "一般化した教訓",
		generalisedBy:   "、%s が一般化",
		anAgent:         "エージェント",
		labels: map[string]string{
			"root_cause": "根本原因", "angle": "切り口", "hook": "フック", "value_hypothesis": "価値仮説", "objections": "反論への対応",
			"synthesis_template": "統合テンプレート", "risk_heuristics": "リスク評価の経験則", "source_reliability": "情報源の信頼性",
		},
	},
}

// label spells a harvest key, such as root_cause, for a reader.
func (w *wording) label(name string) string {
	if known, ok := w.labels[name]; ok {
		return known
	}
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + strings.ReplaceAll(name[size:], "_", " ")
}
