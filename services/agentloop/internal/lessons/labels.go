package lessons

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// role is what a labelled part of a lesson holds.
type role int

const (
	noRole role = iota
	titleRole
	taskRole
	summaryRole
	dateRole
	kindRole
	domainRole
	// trackingRole changes as a team works through its log, while the lesson does not.
	trackingRole
	noteRole
	triggerRole
	problemRole
	causeRole
	mistakeRole
	dontRole
	doRole
	// learningRole serves as the Do of a lesson that has no other.
	learningRole
	successRole
	detailRole
)

// isBookkeeping reports whether the part is about the lesson, and not of it.
func (r role) isBookkeeping() bool { return dateRole <= r && r <= noteRole }

var spellings = map[role]string{
	titleRole:   "title,name,タイトル,件名,題名",
	taskRole:    "task ref,task reference,task,タスク,タスク参照,タスク名,作業,作業内容",
	summaryRole: "summary,description,requested capability,内容,tl;dr,overview,概要,要約,要点,サマリー,まとめ",
	dateRole:    "date,logged,created,created at,recorded,date added,discovered,timestamp,日付,日時,記録日,記録日時,作成日,発生日,発見日,登録日",
	kindRole:    "type,kind,category,problem type,outcome,種別,種類,タイプ,分類,カテゴリ,カテゴリー",
	domainRole:  "domain,ドメイン",
	trackingRole: "status,priority,severity,updated,last updated,last seen,recurrence count,promoted,see also," +
		"状態,ステータス,優先度,重要度,更新日,最終更新",
	noteRole: "id,no,metadata,tags,area,source,module,component,scope,files,related,related files,related issues,references,links,author," +
		"reproducible,files affected,first seen,pattern key,メタデータ,タグ,領域,関連,関連ファイル,参考,参照,出典,番号",
	triggerRole: "trigger,trigger context,context,situation,when,when to apply,when to use,applies when,applies to,background,scenario," +
		"文脈,状況,背景,場面,経緯,きっかけ,トリガー,コンテキスト,適用条件,適用場面",
	problemRole: "problem,issue,what happened,challenge,問題,問題点,課題,事象,現象,何が起きたか,起きたこと",
	causeRole:   "symptom,symptoms,error,bug,cause,root cause,why it failed,why it happened,correction,user correction,症状,エラー,原因,根本原因,真因,指摘,指摘内容",
	mistakeRole: "mistake,mistake pattern,failure,failure mode,what went wrong,what i did wrong,what didn't work,what did not work,what failed," +
		"failed attempts,ミス,失敗,失敗内容,間違い,誤り,うまくいかなかったこと,効かなかったこと",
	dontRole: "don't,don'ts,do not,never,avoid,anti-pattern,wrong,bad,pitfall,ng,禁止,禁止事項,避けること,避けるべきこと,やってはいけないこと,アンチパターン",
	doRole: "do,rule,rules,rule added,new rule,prevention,prevention rule,preventive rule,fix,solution,suggested action,suggested fix,action,guidance," +
		"recommendation,takeaway,takeaways,key takeaway,next time,do instead,instead,correct,correct approach,right,good,best practice,how to apply,how to avoid,workaround," +
		"improvements,improvements identified for consolidation,lesson,lesson learned," +
		"ルール,今後のルール,適用方法,対策,対処,対処法,対応,解決,解決策,解決方法,修正,再発防止,再発防止策,防止策,予防,予防策,回避策,改善,改善点,改善策,推奨,推奨アクション,推奨対応,指針,今後,次回,教訓,学び,正しい方法",
	learningRole: "learning,learnings,lessons,lessons learned,insight,pattern,technique,approach,what worked,パターン,学んだこと,学習,学習内容,知見,気づき,手法",
	successRole:  "successes,success,what went well,成功,成功点,成果,成功したこと,うまくいったこと,良かった点",
	detailRole: "details,detail,why,why this works,why this matters,why it matters,reason,impact,result,example,examples,evidence,note,notes,resolution," +
		"verification,investigation,detection signal,difficulties,next steps,詳細,理由,影響,結果,例,具体例,失敗例,補足,備考,注意,検証,調査,困難,困難だった点,難しかった点,苦労した点",
}

var roles = sync.OnceValue(func() map[string]role {
	index := map[string]role{}
	for meaning, all := range spellings {
		for spelling := range strings.SplitSeq(all, ",") {
			index[fold(spelling)] = meaning
		}
	}
	return index
})

var labelDressing = lazy.Regexp(`(?i)^(?:\d+[.)] *|the )|[(（][^)）]*[)）]`)

func roleOf(label string) role {
	if label == "" {
		return noRole
	}
	return roles()[fold(labelDressing().ReplaceAllString(label, ""))]
}

// fold keeps only letters and digits, in one case and width.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(text))
}
