package secret_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

const value = "c0rrect-horse!"

func write(t *testing.T, w io.Writer, text string) {
	t.Helper()
	if n, err := io.WriteString(w, text); n != len(text) || err != nil {
		t.Fatalf("wrote %d of %d bytes: %v", n, len(text), err)
	}
}

func TestAnyTextAndAnySplit(t *testing.T) {
	masker := secret.New(value, "secret", "t]tail", "aaaaaaaa")
	pieces := append([]string{
		value, value[:7], value[7:], "secret", "tail", "aaaaa", secret.Mark, begin, end, noise(64), "QQ==",
		"\n", "\n", "\r\n", " ", ".", "-", `\n`, `"`, "Bearer ", "x://", "u:", "@", "sk-", "é", "\xff",
	}, shaped...)
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // a seed names the failure
		var text, streamed strings.Builder
		for range random.IntN(30) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		masked := masker.Text(text.String())
		if strings.Contains(masked, value) {
			t.Fatalf("seed %d: the value is still in %q", seed, masked)
		}
		if again := masker.Text(masked); again != masked {
			t.Fatalf("seed %d: masking %q again gave %q", seed, masked, again)
		}
		w := masker.Writer(&streamed)
		for rest := text.String(); rest != ""; {
			n := 1 + random.IntN(min(len(rest), 40))
			write(t, w, rest[:n])
			rest = rest[n:]
		}
		if err := w.Close(); err != nil || streamed.String() != masked {
			t.Fatalf("seed %d: streamed %q, want %q: %v", seed, streamed.String(), masked, err)
		}
	}
}

func TestALineOfAnyLengthIsMaskedInBoundedMemory(t *testing.T) {
	masker := secret.New(value)
	secrets := [][2]string{{value, secret.Mark}, {"x://u:hunter2@h", "x://u:[secret]@h"}, {"Bearer " + noise(3000), "Bearer [secret]"}}
	for _, key := range shaped {
		secrets = append(secrets, [2]string{key, secret.Mark})
	}
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // a seed names the failure
		var got, want strings.Builder
		w := masker.Writer(&got)
		for want.Len() < 400<<10 {
			filler, next := " "+strings.Repeat("z", random.IntN(1<<random.IntN(10)))+" ", secrets[random.IntN(len(secrets))]
			write(t, w, filler+next[0])
			want.WriteString(filler + next[1])
			if held := want.Len() - got.Len(); held > 128<<10 {
				t.Fatalf("seed %d: %d bytes are held back", seed, held)
			}
		}
		if err := w.Close(); err != nil || got.String() != want.String() {
			t.Fatalf("seed %d: got %d bytes that differ from the %d wanted: %v", seed, got.Len(), want.Len(), err)
		}
	}
}

func TestCompleteLinesPassAtOnce(t *testing.T) {
	var out strings.Builder
	write(t, secret.New(value).Writer(&out), "one "+value+"\ntwo "+value[:5])
	if out.String() != "one [secret]\n" {
		t.Errorf("got %q", out.String())
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, out := io.Pipe()
	_ = reader.Close()
	w := secret.New().Writer(out)
	if _, err := io.WriteString(w, "line\n"); !errors.Is(err, io.ErrClosedPipe) || !errors.Is(w.Close(), io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkWriter(b *testing.B) {
	masker := secret.New(append([]string{value}, shaped...)...)
	for name, unit := range map[string]string{
		"log":      `{"Action":"output","Package":"example.com/shop","Test":"TestTask","Output":"see http://localhost/task-1\n"}` + "\n",
		"secrets":  "key " + value + "\n",
		"one line": noise(27),
		"prefixes": "eyJ-sk-a://",
		"newlines": "\n",
	} {
		text := []byte(strings.Repeat(unit, 16<<20/len(unit)))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := masker.Writer(io.Discard).Write(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
