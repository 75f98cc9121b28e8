//go:build clis

package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
)

// Every answer uses 150 tokens in, 40 of them cached, and 20 out.
const callInput, callOutput = 150, 20

const (
	answerFile, answerText = "answer.txt", "42\n"
	checkCommand           = "sh check.sh"
	lastMessage            = "All done."
)

func anthropicEvents(_ *http.Request, body []byte, step int) []object {
	write, shell, path := "Write", "Bash", "file_path"
	if !bytes.Contains(body, []byte(`"name":"Write"`)) {
		write, shell, path = "write", "bash", "filePath"
	}
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": lastMessage}, "end_turn"
	if step < 2 {
		input := []object{{path: answerFile, "content": answerText}, {"command": checkCommand, "description": "Run the tests"}}[step]
		block = object{"type": "tool_use", "id": fmt.Sprint("call", step), "name": []string{write, shell}[step], "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": asJSON(input)}, "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprint("message", step), "type": "message", "role": "assistant", "model": "claude-sonnet-4-6", "content": []any{},
			"usage": object{"input_tokens": 100, "cache_read_input_tokens": 40, "cache_creation_input_tokens": 10, "output_tokens": 1},
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": callOutput}},
		{"type": "message_stop"},
	}
}

func openAIEvents(_ *http.Request, body []byte, step int) []object {
	patch := "*** Begin Patch\n*** Add File: " + answerFile + "\n+" + answerText + "*** End Patch\n"
	item := object{"type": "message", "id": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": lastMessage}}}
	switch id := fmt.Sprint("call", step); {
	case step >= 2:
	case bytes.Contains(body, []byte(`"name":"bash"`)): // opencode
		name, input := "apply_patch", object{"patchText": patch}
		if step == 1 {
			name, input = "bash", object{"command": checkCommand, "description": "Run the tests"}
		}
		item = object{"type": "function_call", "id": id, "call_id": id, "status": "completed", "name": name, "arguments": asJSON(input)}
	default: // codex's models call its tools from a script.
		call := "apply_patch(" + asJSON(patch) + ")"
		if step == 1 {
			call = "exec_command(" + asJSON(object{"cmd": checkCommand}) + ")"
		}
		item = object{"type": "custom_tool_call", "id": id, "call_id": id, "name": "exec", "input": "text(await tools." + call + ")"}
	}
	events := []object{
		{"type": "response.created", "response": object{"id": "response", "created_at": 1, "model": "model"}},
		{"type": "response.output_item.added", "output_index": 0, "item": item},
	}
	if step >= 2 {
		events = append(events, object{"type": "response.output_text.delta", "item_id": "message", "delta": lastMessage})
	}
	return append(events,
		object{"type": "response.output_item.done", "output_index": 0, "item": item},
		object{"type": "response.completed", "response": object{"id": "response", "usage": object{
			"input_tokens": callInput, "input_tokens_details": object{"cached_tokens": 40},
			"output_tokens": callOutput, "output_tokens_details": object{"reasoning_tokens": 5}, "total_tokens": callInput + callOutput,
		}}},
	)
}

func geminiEvents(r *http.Request, _ []byte, step int) []object {
	part := []object{
		{"functionCall": object{"name": "write_file", "args": object{"file_path": answerFile, "content": answerText}}},
		{"functionCall": object{"name": "run_shell_command", "args": object{"command": checkCommand}}},
		{"text": lastMessage},
	}[min(step, 2)]
	response := object{
		"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": callInput, "cachedContentTokenCount": 40, "candidatesTokenCount": 15, "thoughtsTokenCount": 5, "totalTokenCount": callInput + callOutput,
		},
	}
	if strings.Contains(r.URL.Path, "v1internal") { // The service behind a Google login.
		response = object{"response": response}
	}
	return []object{response}
}
