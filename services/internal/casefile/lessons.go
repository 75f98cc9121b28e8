package casefile

import "strings"

// asLesson labels an item like "- Don't guess" among the lessons.
func (p *parser) asLesson(l line) line {
	listed := p.owner.label.isLesson() && p.owner.value == "" && (!p.owner.bullet || l.indent > p.owner.indent)
	if p.section != lessonsLabel || !l.bullet || l.label != noLabel || listed {
		return l
	}
	if found := bareOrder.FindStringSubmatch(l.text); found != nil {
		if l.label, l.value = doLabel, l.text[len(found[0]):]; found[1] != "" {
			l.label = dontLabel
		}
	}
	return l
}

// addToOwner takes wrapped lines, and the items listed under a label.
func (p *parser) addToOwner(l line) bool {
	if p.owner.label == noLabel || l.isStructure() || isRule(l.text) {
		return false
	}
	nested, bare := l.indent > p.owner.indent, p.owner.value == ""
	switch {
	case l.text == "":
		p.wrapping = false
		return true
	case l.bullet && (nested || bare && !p.owner.bullet):
	case p.owner.label == triggerLabel && l.name != "" && !nested && !bare:
		return false // a field that is not the template's
	case !l.bullet && p.wrapping && (nested || bare || p.owner.bullet):
	case !l.bullet && p.owner.level > 0:
	default:
		return false
	}
	switch lessons := p.lessons[p.owner.label]; {
	case p.owner.label == triggerLabel:
		p.trigger = append(p.trigger, l.text)
	case l.bullet || !p.wrapping:
		p.addLesson(p.owner.label, l.text)
	default:
		lessons[len(lessons)-1] = append(lessons[len(lessons)-1], l.text)
	}
	p.wrapping = true
	return true
}

func (p *parser) addLesson(kind label, text string) {
	if p.lessons == nil {
		p.lessons = map[label][][]string{}
	}
	p.lessons[kind] = append(p.lessons[kind], []string{text})
}

func (p *parser) lessonsOf(kind label) []string {
	var lessons []string
	for _, lines := range p.lessons[kind] {
		if lesson := joinWrapped(lines); lesson != "" {
			lessons = append(lessons, lesson)
		}
	}
	return lessons
}

func joinWrapped(lines []string) string {
	return strings.TrimSpace(strings.Join(lines, " "))
}
