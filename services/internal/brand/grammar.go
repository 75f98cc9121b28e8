package brand

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// The persons that a guide may ask for, and the two styles of Japanese.
const (
	singular = "singular"
	plural   = "we"
	first    = "first"
	second   = "you"
	third    = "third"

	polite = "polite"
	plain  = "plain"
)

// grammar tells a sentence's form by its surface, with no parser.
type grammar struct {
	speech, passive, japanesePassive, notPassive, polite, plain *regexp.Regexp
	persons                                                     map[string]*regexp.Regexp
}

// states are words that follow "is" without anybody doing anything.
const states = " advanced based bored complicated concerned dedicated delighted detailed disappointed excited experienced finished " +
	"hundred indeed interested limited located married naked pleased prepared qualified related relaxed satisfied scared skilled " +
	"supposed surprised talented thrilled tired worried "

var forms = sync.OnceValue(func() grammar {
	const (
		be         = `\b(?:am|is|are|was|were|be|been|being|gets?|got|(?:is|are|was|were)n['’]t)`
		adverbs    = `(?:\s+(?:\w+ly|not|never|always|also|often|now|then|still|just|already|all|being))*`
		participle = `\w+[^e\W]ed|agreed|freed|guaranteed|(?:re|un|over|mis)?(?:beaten|begun|blown|born|bought|broken|brought|built|caught|chosen|cut|` +
			`done|drawn|driven|eaten|fed|felt|forgotten|found|frozen|given|grown|heard|held|hidden|hit|kept|known|laid|led|made|meant|met|` +
			`paid|put|read|run|said|seen|sent|set|shown|sold|spent|spoken|stolen|taken|taught|thought|thrown|told|understood|won|worn|written)`
		particles = `(?:[かねよなわの]|よね|から|ので|けど|が)?$`
	)
	return grammar{
		speech:          regexp.MustCompile(`"[^"]*"|“[^”]*”|「[^」]*」|『[^』]*』|（[^）]*）`),
		passive:         regexp.MustCompile(`(?i)` + be + adverbs + `\s+(` + participle + `)(?:$|[^\w-])`),
		japanesePassive: regexp.MustCompile(`\p{Han}+\p{Hiragana}{0,2}?[かがさたなばまらわ]れ(?:る|た|て|ま[すせし]|な|ず|、)|[\p{Katakana}ーをがはにもと]され`),
		notPassive:      regexp.MustCompile(`[生産恵]まれ|[現表]われ|分かれ|[がはもにの]われわれ|[がはもにの]なれ`),
		polite:          regexp.MustCompile(`(?:です|でした|でしょう|ます|ました|ません|ましょう|ませ|ください|下さい)` + particles),
		plain: regexp.MustCompile(`(?:[だたるうくぐすつぬぶむ]|ない|たい|しい|[よい良多高安早速強弱長短近遠悪]い|[大小少][きさな]い|やすい|にくい|せよ|しろ)` +
			particles),
		persons: map[string]*regexp.Regexp{
			singular: regexp.MustCompile(`(?:^|[^\w.])I(?:['’]\w+| [a-z])|\b(?:[Mm]y|me|[Mm]yself)\b|(?:私|わたし|僕|俺)[はがのもにを]`),
			plural:   regexp.MustCompile(`\b(?:[Ww]e|us|[Oo]urs?|[Oo]urselves|[Ll]et['’]s)\b|(?:私|わたし|僕)(?:たち|達|ども)|我々|当社|弊社|当店`),
			second:   regexp.MustCompile(`(?i)\byou(?:rs?|rself|rselves)?\b|あなた|貴方|(?:皆|みな)(?:さん|さま|様)|お客(?:様|さま)|ください|ましょう|ま(?:す|せん)か`),
		},
	}
})

// ownWords leaves out what a sentence quotes, which is in somebody else's voice.
func ownWords(sentence prose.Sentence) string {
	return forms().speech.ReplaceAllString(sentence.Text, prose.Gap)
}

// passiveIn returns the passive verb of a sentence, or "".
func passiveIn(sentence prose.Sentence) string {
	text := ownWords(sentence)
	for _, found := range forms().passive.FindAllStringSubmatchIndex(text, -1) {
		if !strings.Contains(states, " "+strings.ToLower(text[found[2]:found[3]])+" ") {
			return text[found[0]:found[3]]
		}
	}
	return forms().japanesePassive.FindString(forms().notPassive.ReplaceAllString(text, prose.Gap))
}

// styleOf returns a Japanese sentence's style, or "" if it ends in a noun or is a fragment.
func styleOf(sentence prose.Sentence) string {
	text := strings.TrimRight(ownWords(sentence), prose.Gap+" ")
	ending := strings.TrimRightFunc(text, func(r rune) bool { return prose.Characters(string(r)) == 0 })
	switch {
	case forms().polite.MatchString(ending):
		return polite
	// Lists are in the plain style even in polite writing.
	case (sentence.Kind != prose.ListItem || ending != text) && forms().plain.MatchString(ending):
		return plain
	}
	return ""
}

// pronounIn returns the word by which a sentence is in one of the persons, or "".
func pronounIn(sentence prose.Sentence, persons ...string) string {
	if slices.Contains(persons, first) {
		persons = []string{singular, plural}
	}
	for _, person := range persons {
		if words := prose.Words(forms().persons[person].FindString(ownWords(sentence))); len(words) > 0 {
			return words[0]
		}
	}
	return ""
}
