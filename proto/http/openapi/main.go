// Command openapi is a buf plugin. It runs protoc-gen-openapiv2, and adds what
// that cannot know: the error's shape, and the routes that are written by hand.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/pluginpb"
)

//go:embed additions.yaml
var additions []byte

type object = map[string]any

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	generator := exec.CommandContext(context.Background(), "protoc-gen-openapiv2")
	generator.Stdin, generator.Stderr = os.Stdin, os.Stderr
	output, err := generator.Output()
	if err != nil {
		return fmt.Errorf("%w; `make tools` installs it", err)
	}
	var response pluginpb.CodeGeneratorResponse
	if err := proto.Unmarshal(output, &response); err != nil {
		return err
	}
	for _, file := range response.GetFile() {
		text, err := complete(file.GetContent())
		if err != nil {
			return err
		}
		file.Name, file.Content = new("openapi.json"), new(string(text)+"\n")
	}
	if output, err = proto.Marshal(&response); err == nil {
		_, err = os.Stdout.Write(output)
	}
	return err
}

func complete(generated string) ([]byte, error) {
	var document, added object
	if err := json.Unmarshal([]byte(generated), &document); err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal(additions, &added); err != nil {
		return nil, err
	}
	merge(document, added)
	for _, path := range document["paths"].(object) {
		for _, operation := range path.(object) {
			completeOperation(operation.(object))
		}
	}
	return json.MarshalIndent(document, "", "  ")
}

func merge(into, from object) {
	for key, value := range from {
		old, _ := into[key].(object)
		if more, ok := value.(object); ok && old != nil {
			merge(old, more)
		} else {
			into[key] = value
		}
	}
}

func completeOperation(operation object) {
	operation["responses"].(object)["default"] = object{"$ref": "#/responses/Error"}
	parameters, _ := operation["parameters"].([]any)
	for i, entry := range parameters {
		parameter := entry.(object)
		if parameter["name"] == "labels[string]" {
			parameters[i] = object{"$ref": "#/parameters/labels"}
		}
		// A filter refuses an enum's zero.
		if items, _ := parameter["items"].(object); items["enum"] != nil {
			items["enum"] = slices.DeleteFunc(items["enum"].([]any), func(name any) bool { return strings.HasSuffix(name.(string), "_UNSPECIFIED") })
		}
	}
}
