package chart

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryFileThatTheConfigNamesIsMountedWhereItIsRead(t *testing.T) {
	all := render(t, "gitops.yaml")
	config, pods := all["ConfigMap/config"].at("data").strings()["config.yaml"], all.pods()
	named := regexp.MustCompile(`(?m)file: (\S+)$`).FindAllStringSubmatch(config, -1)
	if len(named) < 9 {
		t.Fatalf("the config names only %v", named)
	}
	for _, service := range []string{"gateway", "dispatcher"} {
		var mounted []string
		for _, source := range pods[service].at("spec.volumes.settings.projected.sources").items() {
			mounted = append(mounted, source.text("serviceAccountToken.path"))
			for _, item := range slices.Concat(source.at("secret.items").items(), source.at("configMap.items").items()) {
				mounted = append(mounted, item.text("path"))
			}
		}
		for _, file := range named {
			if !slices.Contains(mounted, file[1]) {
				t.Errorf("the %s lacks %s", service, file[1])
			}
		}
	}
	equal(t, "a worker", secretsOf(pods["worker-shop-default"]), "agentloop-tls/ca.crt", "agentloop-worker-shop-token/token")

	path := filepath.Join(t.TempDir(), "config.yaml")
	must(t, os.WriteFile(path, []byte(config), 0o600))
	if out, err := exec.CommandContext(t.Context(), binary(t), "validate", "--config", path).CombinedOutput(); err != nil || !strings.Contains(string(out), "3 namespaces") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestOnlyAGatewayThatFetchesHasGit(t *testing.T) {
	for values, want := range map[string]bool{"gitops.yaml": true, "teams.yaml": false} {
		pods := render(t, values).pods()
		image := pods["gateway"].text("spec.containers.agentloop.image")
		if strings.Contains(image, "-worker:") != want || (pods["gateway"].text("spec.volumes.checkouts.name") != "") != want {
			t.Errorf("with %s, the gateway runs %s", values, image)
		}
		if image := pods["dispatcher"].text("spec.containers.agentloop.image"); strings.Contains(image, "-worker:") {
			t.Errorf("with %s, the dispatcher runs %s", values, image)
		}
	}
}
