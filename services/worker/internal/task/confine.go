package task

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
	"github.com/agentloop-dev/agentloop/services/internal/outage"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox/toolcache"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

// Sandbox is how one worker confines its tasks.
type Sandbox struct {
	settings.Sandbox
	// Hide, if set, adds to Hidden what changes as the worker runs.
	Hide func() []string
	// Warn is called once, if no backend works.
	Warn func(text string)

	mu      sync.Mutex
	support *sandbox.Support
	secrets []string
}

// probe waits for the first task that needs it, since it starts processes.
func (s *Sandbox) probe(ctx context.Context, projectDir string) (sandbox.Support, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.support == nil {
		support, err := sandbox.Probe(ctx, s.Choice)
		if err != nil {
			return support, err
		}
		if warning := support.Warning(); warning != "" && s.Warn != nil {
			s.Warn(warning)
		}
		s.support, s.secrets = &support, sandbox.Secrets(projectDir, codingcli.Logins())
	}
	return *s.support, nil
}

// chooseBackend refuses a task whose sandbox cannot be what it asks for.
func (r *run) chooseBackend(ctx context.Context) error {
	support, err := r.Sandbox.probe(ctx, r.ProjectDir)
	if err == nil && r.offline() {
		err = support.CanCutNetwork()
	}
	if err != nil {
		return outage.Permanent("%v", err)
	}
	r.backend = support.Backend
	return nil
}

func (r *run) offline() bool {
	return r.task.GetEnvironment().GetOffline() && !r.task.GetAgent().GetAgent().GetOnline()
}

// policy returns what a command in space may touch.
func (r *run) policy(space *workspace.Workspace, offline bool) sandbox.Policy {
	hidden := slices.Concat(r.Sandbox.Hidden, sandbox.PrivateDirs())
	if r.Sandbox.Hide != nil {
		hidden = append(hidden, r.Sandbox.Hide()...)
	}
	return sandbox.Policy{
		Backend:   r.backend,
		Writable:  append([]string{space.Dir(), space.TempDir(), space.CacheDir()}, r.Sandbox.Writable...),
		Readable:  r.Sandbox.Readable,
		Protected: []string{r.ProjectDir},
		Hidden:    hidden,
		Secrets:   r.Sandbox.secrets,
		Tmp:       space.SlashTmp(),
		Offline:   offline,
	}
}

// limits leaves out the caches, since other tasks write there too.
func (r *run) limits(space *workspace.Workspace) sandbox.Limits {
	limits := r.Limits
	limits.Dirs = []string{space.Dir(), space.TempDir(), space.SlashTmp()}
	return limits
}

func ranAway(err error) bool {
	_, passed := errors.AsType[*sandbox.LimitError](err)
	return passed
}

// release closes a workspace. What a runaway wrote goes at once, and not when the folder is next used.
func release(space *workspace.Workspace, err error) {
	if ranAway(err) {
		_ = space.Empty() // The next task to use it tries again.
	}
	_ = space.Close()
}

// prepareCaches leaves an unconfined task the user's own.
func (r *run) prepareCaches(space *workspace.Workspace) (err error) {
	if r.backend != "" {
		r.cacheEnv, err = toolcache.Prepare(space.CacheDir(), space.Dir())
	}
	return err
}
