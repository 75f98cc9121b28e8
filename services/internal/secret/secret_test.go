package secret_test

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

// noise returns n letters and digits. Keys are built from pieces, so that no
// scanner takes them for real.
func noise(n int) string { return strings.Repeat("aB3dE6gH9jK2mN5pQ8sT1vW4yZ7", n/27+1)[:n] }

var shaped = []string{
	"sk-" + "ant-api03-" + noise(40) + "_-" + noise(53),
	"sk-" + "proj-" + noise(80),
	"sk-" + noise(48),
	"gh" + "p_" + noise(36),
	"github" + "_pat_" + noise(22) + "_" + noise(59),
	"AK" + "IA" + strings.ToUpper(noise(16)),
	"xo" + "xb-1234567890-1234567890-" + noise(24),
	"AI" + "za" + noise(35),
	"ya" + "29." + noise(90),
	"ey" + "J" + noise(30) + ".eyJ" + noise(60) + "." + noise(43),
}

const begin, end = "-----BEGIN RSA PRIVATE" + " KEY-----", "-----END RSA PRIVATE" + " KEY-----"

func TestShapesAreMaskedEvenByANilMasker(t *testing.T) {
	var masker *secret.Masker
	for _, key := range shaped {
		for _, around := range []string{"#", "key=#\n", `"#",`, "-#", `a\n#\n`, "k%3D#&x", "\x1b[31m#\x1b[0m", "鍵は#です", "It is #."} {
			if got, want := masker.Text(strings.Replace(around, "#", key, 1)), strings.Replace(around, "#", secret.Mark, 1); got != want {
				t.Errorf("%s: got %q, want %q", key, got, want)
			}
		}
	}
}

func TestWhatAnnouncesASecretStays(t *testing.T) {
	body := noise(64)
	for around, secrets := range map[string][]string{
		"Authorization: Bearer #\r\n":                 {noise(20)},
		"Authorization: Basic #":                      {base64.StdEncoding.EncodeToString([]byte("ann:hunter2"))},
		"postgres://ann:#@db:5432/x redis://:#@cache": {"p@ss%2Fw", "x"},
		begin + "\n#\n#\n#\n" + end + "\nnext\n":      {body, body, "QQ=="},
		"+" + begin + "\n+#\n+#\n+" + end + "\n":      {body, "QUJD"},
		`{"key": "` + begin + "#" + end + `\n"}`:      {`\n` + body + `\n` + body + `\n`},
		begin + "\r\nProc-Type: 4,ENCRYPTED\r\n\r\n#": {body},
		`k := "` + begin + "\\n\" +\n\t\"#\\n\" +\n":  {body},
		"  " + begin + "\n  #\nok  \tshop\t0.1s\n":    {body},
	} {
		text := around
		for _, value := range secrets {
			text = strings.Replace(text, "#", value, 1)
		}
		if got, want := secret.New().Text(text), strings.ReplaceAll(around, "#", secret.Mark); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
		"golang.org/x/sys v0.51.0 h1:" + noise(43) + "=",
		"--- FAIL: TestBearerTokenIsRefusedAfter30Minutes/sk-prefix_is_checked_for_all_keys (0.00s)",
		"task-9fceb02d0ae598e95dc970b74767f193 disk-0123456789abcdef0123456789",
		"pip install sk-learn-compatible-estimators-2 npm_config_registry hf_hub_download",
		`req.Header.Set("Authorization", "Bearer "+token) // Bearer authentication, Basic settings`,
		"Authorization: Bearer $TOKEN, or Bearer YOUR_ACCESS_TOKEN",
		`"postgres://%s:%s@%s" "amqp://u:${PASSWORD}@h" f"x://{user}:{password}@h"`,
		"http://localhost:8080/a@b ssh://git@example.com:22/x docker://alpine:3@sha256:9fceb02d",
		"ASIAN_MARKETS ASIAPACIFICREGIONNORTHEAST",
		"const header = \"" + begin + "\"\nfunc parse() {\nreturn aVeryLongFunctionNameThatGoesOnAndOnAndOn\n",
		"-----BEGIN CERTIFICATE-----\n" + noise(64) + "\n",
		"\xff\xfe not text \x00",
	} {
		if got := secret.New("", "short").Text(text + " short"); got != text+" short" {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestKnownValuesAreMaskedInTheirEscapedForms(t *testing.T) {
	const value = `c0rrect/horse "battery" <st&ple>?~`
	masker := secret.New(value + "\n")
	quoted, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	for _, form := range []string{
		value, string(quoted[1 : len(quoted)-1]), strings.ReplaceAll(value, `"`, `\"`), url.QueryEscape(value), url.PathEscape(value),
		base64.StdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
	} {
		if got := masker.Text("a " + form + " z"); got != "a [secret] z" {
			t.Errorf("%q became %q", form, got)
		}
	}
	for _, before := range []string{"", "u:", "us:", "use:"} {
		encoded := base64.StdEncoding.EncodeToString([]byte(before + value + "\n"))
		if got := masker.Text(encoded); len(got) > len(secret.Mark)+12 {
			t.Errorf("after %q, too much is left: %q", before, got)
		}
	}
}

func TestValuesAreMaskedAcrossLines(t *testing.T) {
	wrapped := base64.StdEncoding.EncodeToString([]byte(noise(108)))
	masker := secret.New("{\n  first line of the value\n  second line of the value\n}", noise(108))
	got := masker.Text("{\n  first line of the value\n  second line of the value\n}\n" + wrapped[:76] + "\n" + wrapped[76:])
	if want := "{\n  [secret]\n  [secret]\n}\n[secret]\n[secret]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFromEnvironment(t *testing.T) {
	for _, c := range []struct {
		variable string
		passed   bool
		want     []string
	}{
		{"OPENAI_API_KEY=not-a-real-one", false, []string{"not-a-real-one"}},
		{"PGPASSWORD=12345678", false, []string{"12345678"}},
		{"npm_config__authToken=abcdefgh", false, []string{"abcdefgh"}},
		{"AWS_SECRET_ACCESS_KEY=/" + noise(39), false, []string{"/" + noise(39)}},
		{"SLACK_WEBHOOK_URL=https://example.com/T0/B0", false, []string{"https://example.com/T0/B0"}},
		{"DATABASE_URL=postgres://ann:p%40ssw0rd@db/x", false, []string{"p%40ssw0rd", "p@ssw0rd"}},
		{"https_proxy=ann:hunter2@proxy:3128", false, []string{"hunter2"}},
		{"REMOTE=https://" + noise(30) + "@example.com/x.git", false, []string{noise(30)}},
		{"FEED=https://example.com/x?token=abc123def", true, []string{"abc123def"}},
		{"LICENCE=anything at all", true, []string{"anything at all"}},
		{"LICENCE=anything at all", false, nil},
		{"DATABASE_URL=postgres://postgres:postgres@db/x", false, nil},
		{"GOOGLE_APPLICATION_CREDENTIALS=/home/ann/key.json", true, nil},
		{"SSH_AUTH_SOCK=/tmp/agent.1", false, nil},
		{"PWD=/home/ann/projects/shop", false, nil},
		{"GIT_AUTHOR_EMAIL=ann@example.com", false, nil},
		{"TOKENIZERS_PARALLELISM=whenever", false, nil},
		{"TOKEN_TTL=36000000", true, nil},
		{"STAGE=production", true, nil},
		{"AWS_REGION=ap-northeast-1", true, nil},
		{"API=https://example.com/v1", true, nil},
		{"DEBUG=yes", true, nil},
		{"EMPTY_TOKEN=", true, nil},
	} {
		var passed []string
		if name, _, _ := strings.Cut(c.variable, "="); c.passed {
			passed = append(passed, name)
		}
		if got := secret.FromEnvironment([]string{c.variable}, passed); !slices.Equal(got, c.want) {
			t.Errorf("%s, passed %t: got %q, want %q", c.variable, c.passed, got, c.want)
		}
	}
}
