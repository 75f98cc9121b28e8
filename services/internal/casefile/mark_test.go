package casefile

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"
	"pgregory.net/rapid"
)

func TestMarksKeepEveryOtherByte(t *testing.T) {
	const plain = "# Case: Tokens leaked\n- **Trigger/Context:** Keeping\n  a session\n- **Proposed guard:** `a+b`\n\n## Artifact\n```\n- **Proposed guard:** `quoted`\n- **Retired:** quoted\n```\n"
	shiftJIS, err := japanese.ShiftJIS.NewEncoder().String("ケース：端数\r\n・日付：2026年3月4日\r\n・ガード案：`丸め`")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		plain, "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), shiftJIS,
		"Underlined\n==========\nSome text.\nProposed guard: `x`", "---\ntitle: In front\n---\nText.\n**Proposed guard:** `x`\n",
	} {
		before, _ := Parse([]byte(text))
		retired, err := Retire([]byte(text), "2026-03-05")
		if after, _ := Parse(retired); err != nil || after.Retired != "2026-03-05" {
			t.Fatalf("%q became %q, %v", text, retired, err)
		}
		if again, _ := Retire(retired, "later"); !bytes.Equal(again, retired) {
			t.Errorf("retiring twice made %q", again)
		}
		if restored, err := Restore(retired); err != nil || string(restored) != text {
			t.Errorf("%q came back as %q, %v", text, restored, err)
		}
		promoted, err := Promote([]byte(text))
		before.Guards, before.Proposed = before.Proposed, nil
		if after, _ := Parse(promoted); err != nil || len(after.Guards) != 1 || !reflect.DeepEqual(after, before) {
			t.Errorf("%q was promoted to %q, %v", text, promoted, err)
		}
	}
}

func TestAnyWrittenCaseCanBeMarked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawCase(t)
		content := Format(c, "ja")
		retired, err := Retire(content, "x"+forgery.Draw(t, "note"))
		if restored, _ := Restore(retired); err != nil || !bytes.Equal(restored, content) {
			t.Fatalf("%q came back as %q, %v", content, restored, err)
		}
		promoted, err := Promote(content)
		if after, _ := Parse(promoted); err != nil || !slices.Equal(after.Guards, slices.Concat(tidied(c).Guards, tidied(c).Proposed)) {
			t.Fatalf("%q was promoted to %q, %v", content, promoted, err)
		}
	})
}

func TestAGuardMustNameSomething(t *testing.T) {
	for pattern, want := range map[string]string{`eval\(`: "", `^$`: "", `eval(`: "no RE2", `(?<!a)b`: "no RE2", `.*`: "every line", `a|`: "every line", `^`: "every line"} {
		if _, err := CompileGuard(pattern); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", pattern, err)
		}
	}
}

func TestAReasonThatTheEncodingCannotHoldIsExplained(t *testing.T) {
	_, err := Retire([]byte("# Case: Caf\xe9 au lait\n"), "古い")
	if err == nil || !strings.Contains(err.Error(), "save the file as UTF-8") {
		t.Errorf("got %v", err)
	}
}
