// Package settings reads a project's agentloop.yaml, and the AGENTLOOP_
// variables that override it.
package settings

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/source"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

const (
	fileName     = "agentloop.yaml"
	maxFileBytes = 1 << 20
)

// Settings has every default filled in.
type Settings struct {
	Project string
	// Language is "en" or "ja".
	Language    string
	Agents      map[string]*eventsv1.Agent
	Environment *eventsv1.Environment
	// DetectEnvironment adds to Environment what the project seems to need.
	DetectEnvironment bool
	// Planner and Distiller name agents, or are empty for the usual choice.
	Planner, Distiller string
	// Prices are by model, as an agent names it.
	Prices map[string]*eventsv1.Price
	// Budget bounds the loops whose pipeline does not.
	Budget *eventsv1.Budget
	// TestCommand runs the project's whole suite. If empty, it is looked for.
	TestCommand string
	// Concurrency is how many tasks run at once.
	Concurrency int
	// Lease is how long a silent worker keeps its task.
	Lease time.Duration
	// Retention is how long a finished loop is kept, or zero for ever.
	Retention time.Duration
	// Redeliveries is how often a step is tried again after faults of the infrastructure.
	Redeliveries int
	// WorkDir is where workspaces are made: an absolute path, or empty for the usual place.
	WorkDir string
	// TraceURL is the address of a trace in a tracing UI, with TraceIDMark for its ID. It may be empty.
	TraceURL string
	// CasesPerStage is how many cases of each type a stage is given.
	CasesPerStage int
	// CaseBudget is how many bytes of cases a stage is given.
	CaseBudget int64
	Embeddings Embeddings
	Limits     Limits
	Sandbox    Sandbox
	Fetch      source.Fetcher
}

// Limits bound what a request, a command or a crowd of callers may take.
type Limits struct {
	// These are in bytes.
	Goal, Pipeline, Case, Artifact, Output, Disk, Backlog int64
	Stages, Items, Processes, Calls                       int
}

var (
	keys = []string{
		"project", "language", "agents", "environment", "test_command", "concurrency", "lease", "retention", "redeliveries",
		"work_dir", "cases_per_stage", "case_budget", "limits", "prices", "budget", "sandbox", "detect_environment", "planner", "distiller", "fetch",
		"embeddings", "trace_url",
	}
	limitKeys = []string{"goal", "pipeline", "case", "artifact", "output", "stages", "items", "disk", "processes", "calls", "backlog"}
)

// Load reads the settings of the project in dir. The file may be missing or
// empty. A variable that is not empty wins over it.
func Load(dir string, getenv func(string) string) (Settings, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return Settings{}, fmt.Errorf("finding the project folder: %w", err)
	}
	content, err := readHead(filepath.Join(dir, fileName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Settings{}, fmt.Errorf("reading the settings: %w; make %s a readable file, or remove it", err, fileName)
	}
	if len(content) > maxFileBytes {
		return Settings{}, fmt.Errorf("%s is over the limit of %d MiB for settings; shorten it", fileName, maxFileBytes>>20)
	}
	root, err := yamlfile.Parse(fileName, content, &yamlfile.Problems{})
	if err != nil {
		return Settings{}, err
	}
	return Read(root, absolute, getenv)
}

// Read is Load for a file that is parsed as YAML already, in the folder at an absolute path.
func Read(root yamlfile.Value, absolute string, getenv func(string) string) (Settings, error) {
	fields := root.Fields(keys)
	get := overridden(fields, "AGENTLOOP_", getenv)
	settings := Settings{
		Project:       strings.ToValidUTF8(get("project").Word(filepath.Base(absolute)), "_"),
		Language:      readLanguage(get("language")),
		Agents:        pipeline.ReadAgents(fields.Get("agents")),
		Environment:   pipeline.ReadEnvironment(fields.Get("environment")),
		Planner:       get("planner").Word(""),
		Distiller:     get("distiller").Word(""),
		Prices:        pipeline.ReadPrices(fields.Get("prices")),
		Budget:        pipeline.ReadBudget(fields.Get("budget")),
		TestCommand:   get("test_command").Word(""),
		Concurrency:   readCount(get("concurrency"), 16, 1),
		Lease:         get("lease").Duration(15*time.Second, 100*time.Millisecond),
		Retention:     get("retention").Duration(0, time.Second),
		Redeliveries:  readCount(get("redeliveries"), 5, 0),
		WorkDir:       readFolder(get("work_dir"), absolute, getenv("HOME")),
		TraceURL:      readTraceURL(get("trace_url")),
		CasesPerStage: readCount(get("cases_per_stage"), 3, 0),
		CaseBudget:    get("case_budget").Size(24 << 10),
		Embeddings:    readEmbeddings(fields.Get("embeddings"), getenv),
		Fetch:         readFetch(fields.Get("fetch"), getenv),
		Sandbox:       readSandbox(fields.Get("sandbox"), absolute, getenv),
		Limits:        readLimits(overridden(fields.Get("limits").Fields(limitKeys), "AGENTLOOP_LIMITS_", getenv)),
	}
	settings.DetectEnvironment = get("detect_environment").Bool(true)
	if err := root.Problems().Err(); err != nil {
		return Settings{}, err
	}
	return settings, nil
}

// readHead reads just enough to tell that a file is too large.
func readHead(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileBytes+1))
}

// overridden returns a lookup in which a key's variable comes before the file.
func overridden(fields yamlfile.Fields, prefix string, getenv func(string) string) func(key string) yamlfile.Value {
	return func(key string) yamlfile.Value {
		value, variable := fields.Get(key), prefix+strings.ToUpper(key)
		if text := getenv(variable); text != "" {
			return yamlfile.Scalar(variable, key, text, value.Problems())
		}
		return value
	}
}

func readLimits(get func(key string) yamlfile.Value) Limits {
	return Limits{
		Goal:     get("goal").Size(1 << 20),
		Pipeline: get("pipeline").Size(pipeline.DefaultFileBytes),
		Case:     get("case").Size(1 << 20),
		Artifact: get("artifact").Size(1 << 30),
		Output:   get("output").Size(16 << 20),
		Stages:   readCount(get("stages"), pipeline.DefaultStages, 1),
		Items:    readCount(get("items"), pipeline.DefaultItems, 1),

		Disk:      get("disk").Size(16 << 30),
		Processes: readCount(get("processes"), 8192, 1),
		Backlog:   get("backlog").Size(32 << 20),
		Calls:     readCount(get("calls"), 16384, 1),
	}
}

func readCount(value yamlfile.Value, fallback, least int64) int {
	return int(value.Int(fallback, least, math.MaxInt32))
}

func readFolder(value yamlfile.Value, project, home string) string {
	folder := value.Word("")
	if rest, inHome := strings.CutPrefix(folder+"/", "~/"); inHome && home != "" {
		return filepath.Join(home, rest)
	}
	if folder == "" || filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(project, folder)
}
