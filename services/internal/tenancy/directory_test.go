package tenancy

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, path string) *Directory {
	t.Helper()
	directory, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return directory
}

func TestLoadReadsAFileAsAnEditorSavesIt(t *testing.T) {
	dir := t.TempDir()
	token, hash := Mint()
	write(t, filepath.Join(dir, "worker"), "\ufeffmounted\r\n")
	directory := load(t, write(t, filepath.Join(dir, "config.yaml"), strings.ReplaceAll("\ufeff"+`
namespaces:
  team-a:
    tokens:
      - {name: review, role: Approver, groups: [legal], sha256: `+strings.ToUpper(hash)+`}
      - {name: workers, role: worker, token_file: worker}
    allow: {commands: yes, variables: [DATABASE_URL]}
    pools: {gpu: {concurrency: 2}}
    limits: {submissions_per_minute: 600, tokens_per_minute: {Anthropic: 400000}}
  team-b:
    tokens: [{name: guest, role: viewer, sha256: `+hash+`}]
`, "\n", "\r\n")))

	grants := grantsOf(directory, token)
	if a := grants["team-a"]; a.Roles[0] != Approver || !slices.Equal(a.Groups, []string{"legal"}) || grants["team-b"].Roles[0] != Viewer {
		t.Errorf("grants = %v", grants)
	}
	if grantsOf(directory, "mounted")["team-a"].Roles[0] != Worker || grantsOf(directory, hash) != nil || grantsOf(directory, "") != nil {
		t.Error("a token file's token must serve, and a hash or nothing must not")
	}
	a, b := directory.Namespace("team-a"), directory.Namespace("team-b")
	if !a.Allow.Commands || a.Allow.ModelURLs || !a.Allow.Variable("DATABASE_URL") || a.Allow.Variable("HOME") || b.Allow.Commands || b.Allow.Variable("HOME") {
		t.Errorf("allow = %+v and %+v", a.Allow, b.Allow)
	}
	if _, declared := b.Pool("gpu"); declared || a.Pools["gpu"].Concurrency != 2 || b.Pools[Default].Concurrency != DefaultConcurrency {
		t.Errorf("pools = %v and %v", a.Pools, b.Pools)
	}
	if a.Limits.SubmissionsPerMinute != 600 || a.Limits.TokensPerMinute["anthropic"] != 400000 || directory.Namespace("team-c") != nil {
		t.Errorf("limits = %v", a.Limits)
	}
}

func TestLoadNamesEachMistakeAndNoToken(t *testing.T) {
	entry := "{name: a, role: admin, sha256: " + Hash("a") + "}"
	for content, want := range map[string]string{ //nolint:gosec // no credential
		"":                                                                      "config.yaml:1:1: there is no namespace",
		"namespaces: {Team: {}}":                                                `1:14: the namespace "Team" is not usable`,
		"namespaces: {a: {alow: {}}}":                                           `did you mean "allow"?`,
		"namespaces: {a: {pools: {a.b: {}}}}":                                   `the pool "a.b" is not usable`,
		"namespaces: {a: {tokens: [s3cret]}}":                                   "a token is listed as",
		"namespaces: {a: {tokens: {name: a}}}":                                  "has no role",
		"namespaces: {a: {allow: {variables: [A=s3cret]}}}":                     "no variable's name",
		"namespaces: {a: {limits: {submissions_per_minute: 0}}}":                "1 or more",
		"namespaces: {a: {tokens: [{name: a, role: admin}]}}":                   "either a sha256 or a token_file",
		"namespaces: {a: {tokens: [{name: a, role: admin, sha256: s3cret}]}}":   "never the token itself",
		"namespaces: {a: {tokens: [{name: a, role: aprover, token_file: no}]}}": `did you mean "approver"?`,
		"namespaces: {a: {tokens: [{name: a, role: admin, token_file: no}]}}":   "the token cannot be read",
		"namespaces: {a: {tokens: [" + entry + ", " + entry + "]}}":             "already listed",
	} {
		_, err := Load(write(t, filepath.Join(t.TempDir(), "config.yaml"), content))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %s", content, err, want)
		}
	}
}

func TestWatchFollowsAConfigMapAndKeepsTheLastGoodFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		link := func(target, name string) {
			t.Helper()
			if err := os.Symlink(target, filepath.Join(dir, "new")); err != nil {
				t.Fatal(err)
			}
			if err := os.Rename(filepath.Join(dir, "new"), filepath.Join(dir, name)); err != nil {
				t.Fatal(err)
			}
		}
		publish := func(version, tokens string) {
			write(t, filepath.Join(dir, version, "config.yaml"), "namespaces: {a: {tokens: ["+tokens+"]}}")
			link(version, "..data")
			time.Sleep(2 * time.Second)
		}
		publish("..1", "{name: a, role: admin, sha256: "+Hash("first")+"}")
		link("..data/config.yaml", "config.yaml")
		directory := load(t, filepath.Join(dir, "config.yaml"))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go directory.Watch(ctx)
		serves := func(want string) {
			t.Helper()
			for _, token := range []string{"first", "second", "third"} {
				if known := grantsOf(directory, token) != nil; known != (token == want) {
					t.Fatalf("want only the %s token, but the %s is known: %v", want, token, known)
				}
			}
		}

		publish("..2", "{name: a, role: admin, token_file: secret}")
		serves("first")
		write(t, filepath.Join(dir, "secret"), "second")
		time.Sleep(2 * time.Second)
		serves("second")
		write(t, filepath.Join(dir, "secret"), "third")
		time.Sleep(2 * time.Second)
		serves("third")
		publish("..3", "{name: a, role: admin, sha256: "+Hash("first")+"}, {role: nobody}")
		serves("third")
	})
}

func grantsOf(directory *Directory, token string) Grants {
	grants, _ := directory.Grants(token)
	return grants
}

func TestAJobRunsWhileTheConfigHasIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := write(t, filepath.Join(t.TempDir(), "config.yaml"), "namespaces: {a: {pools: {gpu: {}}}}")
		directory, news := load(t, path), make(chan string, 10)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go directory.Watch(ctx)
		go directory.While(ctx, func(namespace *Namespace) map[string]func(context.Context) {
			jobs := map[string]func(context.Context){}
			for pool := range namespace.Pools {
				jobs[pool] = func(ctx context.Context) {
					news <- "+" + namespace.Name + "/" + pool
					<-ctx.Done()
					news <- "-" + namespace.Name + "/" + pool
				}
			}
			return jobs
		})
		for _, step := range [][2]string{{"{a: {pools: {gpu: {}}}}", "+a/default +a/gpu"}, {"{a: {}, b: {}}", "+b/default -a/gpu"}, {"{b: {}}", "-a/default"}} {
			write(t, path, "namespaces: "+step[0])
			time.Sleep(2 * time.Second)
			var got []string
			for len(news) > 0 {
				got = append(got, <-news)
			}
			if slices.Sort(got); strings.Join(got, " ") != step[1] {
				t.Errorf("with %s: got %v, want %s", step[0], got, step[1])
			}
		}
	})
}
