package chart

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// value is any part of a YAML document.
type value struct{ any }

// at follows keys and indexes, joined by dots. In a list, a key picks the item of that name.
func (v value) at(path string) value {
	for key := range strings.SplitSeq(path, ".") {
		mapping, _ := v.any.(map[string]any)
		next := value{mapping[key]}
		for i, item := range v.items() {
			if key == strconv.Itoa(i) || key == item.text("name") {
				next = item
			}
		}
		v = next
	}
	return v
}

func (v value) text(path string) string {
	if found := v.at(path).any; found != nil {
		return fmt.Sprint(found)
	}
	return ""
}

func (v value) items() (items []value) {
	list, _ := v.any.([]any)
	for _, item := range list {
		items = append(items, value{item})
	}
	return items
}

func (v value) strings() map[string]string {
	texts := map[string]string{}
	mapping, _ := v.any.(map[string]any)
	for key, text := range mapping {
		texts[key] = fmt.Sprint(text)
	}
	return texts
}

func (v value) String() string {
	text, _ := json.Marshal(v.any)
	return string(text)
}

func parse(t *testing.T, text string) (v value) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(text), &v.any))
	return v
}

// is compares what lies at path with some YAML.
func (v value) is(t *testing.T, path, want string) {
	t.Helper()
	if got := v.at(path).String(); got != parse(t, want).String() {
		t.Errorf("%s %s is %s, want %s", v.text("metadata.name"), path, got, want)
	}
}

// objects are by KIND/NAME, as overrides name them.
type objects map[string]value

func (o objects) ids(kind string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o)), func(id string) bool { return !strings.HasPrefix(id, kind+"/") })
}

// pods returns each pod's metadata and spec, by the name of what makes it.
func (o objects) pods() map[string]value {
	pods := map[string]value{}
	for id, object := range o {
		switch kind, name, _ := strings.Cut(id, "/"); kind {
		case "Pod":
			pods[name] = object
		case "Deployment", "StatefulSet":
			pods[name] = object.at("spec.template")
		}
	}
	return pods
}

// secretsOf returns every SECRET/KEY that a pod can read.
func secretsOf(pod value) (keys []string) {
	for _, variable := range pod.at("spec.containers.0.env").items() {
		if ref := variable.at("valueFrom.secretKeyRef"); ref.any != nil {
			keys = append(keys, ref.text("name")+"/"+ref.text("key"))
		}
	}
	for _, source := range pod.at("spec.containers.0.envFrom").items() {
		keys = append(keys, source.text("secretRef.name")+"/*")
	}
	for _, volume := range pod.at("spec.volumes").items() {
		for _, source := range append(volume.at("projected.sources").items(), volume) {
			secret := source.at("secret")
			if secret.any != nil && secret.at("items").any == nil {
				keys = append(keys, secret.text("name")+secret.text("secretName")+"/*")
			}
			for _, item := range secret.at("items").items() {
				keys = append(keys, secret.text("name")+"/"+item.text("key"))
			}
		}
	}
	return slices.Sorted(slices.Values(keys))
}

// selects evaluates a label selector.
func selects(selector value, labels map[string]string) bool {
	for key, want := range selector.at("matchLabels").strings() {
		if labels[key] != want {
			return false
		}
	}
	for _, rule := range selector.at("matchExpressions").items() {
		if listed := slices.Contains(rule.at("values").items(), value{labels[rule.text("key")]}); listed != (rule.text("operator") == "In") {
			return false
		}
	}
	return selector.any != nil
}

func equal(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}
