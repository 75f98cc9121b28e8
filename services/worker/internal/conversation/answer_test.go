package conversation

import (
	"strings"
	"testing"
)

func TestAnAnswerBecomesAFile(t *testing.T) {
	for _, c := range []struct{ name, answer, want string }{
		{"a.py", "x = 1", "x = 1\n"},
		{"a.py", "Here:\n```python\nx = 1\n```\nEnjoy.", "x = 1\n"},
		{"a.py", "```python\nx = 1\n```\nRun it:\n```sh\npython3 a.py --verbose\n```", "x = 1\n"},
		{"a.py", "```\nx = 1", "x = 1\n"},
		{"a.json", "<think>```\nno\n```</think>\n```json\r\n{}\r\n```", "{}\n"},
		{"a.json", "No opening tag.\n</think>\n\n{}", "{}\n"},
		{"a.yaml", "```yaml\nprompt: |\n  ```go\n  x\n  ```\n```", "prompt: |\n  ```go\n  x\n  ```\n"},
		{"a.md", "```markdown\n# Hi\n```", "# Hi\n"},
		{"a.md", "```go\nx\n```", "```go\nx\n```\n"},
		{"a.md", "# Hi\n```\nx\n```", "# Hi\n```\nx\n```\n"},
		{"a.md", "Models write <think> and </think>.", "Models write <think> and </think>.\n"},
		{"a.md", "A.md:\n\n\"Hi\"", "Hi\n"},
		{"a.md", "\"Hi,\" I said, \"there.\"", "\"Hi,\" I said, \"there.\"\n"},
		{"a.json", "\"Hi\"", "\"Hi\"\n"},
		{"a.txt", "```text\nHi\n```", "Hi\n"},
	} {
		if got := Content(withoutThinking(c.answer), c.name); got != c.want {
			t.Errorf("%q as %s: got %q, want %q", c.answer, c.name, got, c.want)
		}
	}
}

func TestALongLineIsNotCutInsideAWord(t *testing.T) {
	if got := clip("token " + strings.Repeat("s3cret", 50)); got != "token …" {
		t.Errorf("got %q", got)
	}
}
