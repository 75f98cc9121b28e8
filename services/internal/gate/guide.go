package gate

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/brand"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// builtinGuide, in place of a guide's path, asks for brand.Plain.
const builtinGuide = "builtin"

var guideProblem = lazy.Regexp(`^:(\d+)(?::\d+)?: (.*)`)

// guide reads a brand's guide. It must come from the snapshot, which no agent
// can edit. If it cannot be used, that is a finding and ok is false.
func (j *judgement) guide(ctx context.Context, snapshot Tree, path string) (guide brand.Guide, ok bool, err error) {
	if path == builtinGuide {
		return brand.Plain(), true, nil
	}
	if _, err := snapshot.File(ctx, path); errors.Is(err, fs.ErrNotExist) {
		j.failAt(path, 0, "the guide %s does not exist; check its path, and in a loop have it there before the start, since no stage may supply it", path)
		return guide, false, nil
	}
	text, ok, err := j.document(ctx, snapshot, path)
	if !ok {
		return guide, false, err
	}
	guide, unusable := brand.Parse(path, text)
	if unusable != nil {
		for problem := range strings.SplitSeq(unusable.Error(), "\n") {
			line := 0
			if found := guideProblem().FindStringSubmatch(strings.TrimPrefix(problem, path)); found != nil {
				line, _ = strconv.Atoi(found[1]) // digits, by the pattern
				problem = found[2]
			}
			j.failAt(path, line, "%s", problem)
		}
	}
	return guide, unusable == nil, nil
}
