package pipeline

import (
	"cmp"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// DefaultAgent does the stages that name no other.
const DefaultAgent = "default"

const (
	defaultTimeout = 30 * time.Minute
)

var stageKeys = []string{
	"id", "role", "prompt", "agent", "needs", "outputs", "notes", "harvest", "protect", "only", "on_fail", "pool", "timeout", "gates",
	"for_each", "max_parallel", "tolerate_failures",
}

// stage is a stage's spec and the places of its parts. A part that is left out
// is at the stage itself.
type stage struct {
	spec                                       *eventsv1.Stage
	at, promptAt, agentAt, onFailAt, forEachAt yamlfile.Position
	// These follow the spec's lists and maps.
	needAt, onlyAt []yamlfile.Position
	harvestAt      map[string]yamlfile.Position
	gateAt         []gatePlace
}

// name is how messages refer to the stage.
func (s *stage) name() string {
	if s.spec.GetId() == "" {
		return "this stage"
	}
	return "stage " + yamlfile.Quote(s.spec.GetId())
}

func readStages(list yamlfile.Value, workspace eventsv1.Workspace, limits Limits) []*stage {
	items, most := list.Items(), cmp.Or(limits.Stages, DefaultStages)
	switch {
	case len(items) == 0:
		list.Problem(`the pipeline has no stages; list them under "stages:", each with an id, a role and gates`)
	case len(items) > most:
		list.Problem("%d stages are over the limit of %d; split the pipeline, or raise limits.stages in agentloop.yaml", len(items), most)
		return nil
	}
	var stages []*stage
	above := ""
	for _, item := range items {
		if !item.IsMapping() {
			item.Problem(`a stage must be a mapping; start it with "- id: NAME" and give it a role and gates`)
			continue
		}
		s := readStage(item, above, workspace, cmp.Or(limits.Items, DefaultItems))
		stages, above = append(stages, s), s.spec.GetId()
	}
	return stages
}

func readStage(item yamlfile.Value, above string, workspace eventsv1.Workspace, maxItems int) *stage {
	fields := item.Fields(stageKeys)
	s := &stage{
		at: item.At(), promptAt: fields.Get("prompt").At(), agentAt: fields.Get("agent").At(), onFailAt: fields.Get("on_fail").At(),
		spec: &eventsv1.Stage{
			Id:      readIdentifier(fields.Get("id"), "a stage id"),
			Role:    fields.Get("role").Word(""),
			Prompt:  wellformed.ReadTemplate(fields.Get("prompt")),
			Agent:   fields.Get("agent").Word(DefaultAgent),
			Outputs: wellformed.ReadEach(fields.Get("outputs"), wellformed.ReadPath),
			Notes:   wellformed.ReadEach(fields.Get("notes"), wellformed.ReadPath),
			Protect: wellformed.ReadEach(fields.Get("protect"), wellformed.ReadProtected),
			OnFail:  fields.Get("on_fail").Word(""),
			Pool:    wellformed.ReadPool(fields.Get("pool")),
			Timeout: durationpb.New(fields.Get("timeout").Duration(defaultTimeout, time.Millisecond)),
		},
	}
	if s.spec.GetId() == "" {
		item.Problem(`this stage has no id; add one, like "id: draft"`)
	}
	if s.spec.GetRole() == "" {
		fields.Get("role").Problem(`%s has no role; say which specialist does it, like "role: Copy Editor"`, s.name())
	}
	s.readNeeds(fields.Get("needs"), above)
	s.readForEach(fields, maxItems)
	s.readOnly(fields.Get("only"))
	s.readHarvest(fields.Get("harvest"))
	s.readGates(fields.Get("gates"), workspace)
	return s
}

func (s *stage) readNeeds(list yamlfile.Value, above string) {
	if !list.Given() && above != "" {
		s.spec.Needs, s.needAt = []string{above}, []yamlfile.Position{s.at}
	}
	seen := map[string]bool{}
	for _, item := range list.Items() {
		if id := item.Spelling(); !seen[id] {
			seen[id] = true
			s.spec.Needs, s.needAt = append(s.spec.Needs, id), append(s.needAt, item.At())
		}
	}
}

func (s *stage) readOnly(list yamlfile.Value) {
	if list.IsList() && len(list.Items()) == 0 {
		list.Problem(`only lists no file; name the files that the stage may change, or write protect: ["**"] to allow none`)
	}
	for _, item := range list.Items() {
		glob := item.Spelling()
		if render.IsTemplate(glob) {
			wellformed.ReadTemplate(item)
		} else {
			glob = wellformed.ReadOnlyGlob(item)
		}
		s.spec.Only, s.onlyAt = append(s.spec.Only, glob), append(s.onlyAt, item.At())
	}
}

func (s *stage) readHarvest(mapping yamlfile.Value) {
	for _, pair := range mapping.Pairs() {
		if s.harvestAt == nil {
			s.spec.Harvest, s.harvestAt = map[string]string{}, map[string]yamlfile.Position{}
		}
		s.spec.Harvest[pair.Key], s.harvestAt[pair.Key] = wellformed.ReadPath(pair.Value), pair.Value.At()
	}
}

// SplitHarvest parts a harvest, such as draft.md#Hook, into its file and its section.
func SplitHarvest(harvest string) (file, section string) {
	if before, after, found := strings.Cut(harvest, ".md#"); found {
		return before + ".md", after
	}
	return harvest, ""
}
