package chart

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// checkVariables fails for an AGENTLOOP_ variable that is no flag of the command.
func checkVariables(t *testing.T, command string, variables []string) {
	t.Helper()
	help, err := exec.CommandContext(t.Context(), binary(t), command, "--help").Output()
	must(t, err)
	for _, variable := range variables {
		name, ours := strings.CutPrefix(variable, "AGENTLOOP_")
		flag := "--" + strings.ToLower(strings.ReplaceAll(name, "_", "-")) + " "
		if isSetting := name == "WORK_DIR"; ours && !isSetting && !strings.Contains(string(help), "  "+flag) {
			t.Errorf("`agentloop %s` has no %sfor %s", command, flag, variable)
		}
	}
}

func TestEveryVariableIsAFlagAndEveryFileIsMounted(t *testing.T) {
	variables := map[string][]string{}
	for _, values := range []string{"teams.yaml", "external.yaml", "token.yaml"} {
		for name, pod := range render(t, values).pods() {
			var mounted []string
			for _, source := range pod.at("spec.volumes.settings.projected.sources").items() {
				for _, item := range source.at("secret.items").items() {
					mounted = append(mounted, item.text("path"))
				}
				if source.text("configMap.name") == "agentloop-config" {
					mounted = append(mounted, "config.yaml")
				}
			}
			command := pod.text("spec.containers.agentloop.args.0")
			for _, variable := range pod.at("spec.containers.agentloop.env").items() {
				variables[command] = append(variables[command], variable.text("name"))
				if file, inside := strings.CutPrefix(variable.text("value"), "/etc/agentloop/"); inside && !slices.Contains(mounted, file) {
					t.Errorf("with %s, %s lacks %s", values, name, file)
				}
			}
		}
	}
	for _, command := range []string{"serve", "worker"} {
		if len(variables[command]) == 0 {
			t.Errorf("no pod runs %s", command)
		}
		checkVariables(t, command, variables[command])
	}
}

// asProcess lays out a pod's files in a folder, and returns its variables with their paths moved there.
func (o objects) asProcess(t *testing.T, name string) (env []string) {
	t.Helper()
	dir, pod := t.TempDir(), o.pods()[name]
	put := func(file string, content []byte) {
		file = filepath.Join(dir, "etc/agentloop", file)
		must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		must(t, os.WriteFile(file, content, 0o600))
	}
	for _, source := range pod.at("spec.volumes.settings.projected.sources").items() {
		for _, item := range source.at("secret.items").items() {
			put(item.text("path"), o.secret(t, source.text("secret.name"), item.text("key")))
		}
		for file, text := range o["ConfigMap/"+strings.TrimPrefix(source.text("configMap.name"), "agentloop-")].at("data").strings() {
			put(file, []byte(text))
		}
	}
	for _, variable := range pod.at("spec.containers.0.env").items() {
		text := variable.text("value")
		if path.IsAbs(text) {
			text = filepath.Join(dir, text)
		}
		env = append(env, variable.text("name")+"="+text)
	}
	return append(env, "PATH="+binDir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// The gateway's own files serve all the services here, and the pod of `helm test` runs its script against them.
func TestTheBinaryTakesTheConfigAndPassesHelmTest(t *testing.T) {
	all := render(t, "teams.yaml")
	address := freeAddress(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()

	var log strings.Builder
	server := exec.CommandContext(ctx, binary(t), "serve", "--listen", address, "--workers", "0")
	server.Dir, server.Stderr = t.TempDir(), &log
	server.Env = slices.DeleteFunc(all.asProcess(t, "gateway"), func(variable string) bool {
		return slices.ContainsFunc([]string{"NATS", "REPLICAS", "REDIS", "_ADDR"}, func(part string) bool { return strings.Contains(variable, part) })
	})
	must(t, server.Start())
	stopped := make(chan error)
	go func() {
		err := server.Wait()
		cancel()
		stopped <- fmt.Errorf("the server: %w\n%s", err, &log)
	}()

	// The pod starts only once the gateway is ready.
	script := "until agentloop list; do sleep 0.2; done\n" + all.pods()["test"].text("spec.containers.0.command.2") +
		"agentloop workers --namespace team-a"
	test := exec.CommandContext(ctx, "sh", "-ec", script)
	test.Dir, test.Env = t.TempDir(), append(all.asProcess(t, "test"), "AGENTLOOP_SERVER="+address)
	test.SysProcAttr, test.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	out, err := test.CombinedOutput()
	if test.Process != nil {
		_ = syscall.Kill(-test.Process.Pid, syscall.SIGKILL) // A failed script leaves its worker.
	}
	cancel()
	if serverErr := <-stopped; err != nil || !strings.Contains(string(out), "gpu: 0 running of at most 2") {
		t.Errorf("%v\n%s\n%v", err, out, serverErr)
	}
}
