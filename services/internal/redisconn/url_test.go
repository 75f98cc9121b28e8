package redisconn

import (
	"reflect"
	"strings"
	"testing"
)

func TestEveryFormOfURLIsRead(t *testing.T) {
	for raw, want := range map[string]address{
		"redis://cache\r\n":               {hosts: []string{"cache:6379"}},
		"REDISS://me:p%2F@ss/w@[::1]/3":   {hosts: []string{"[::1]:6379"}, tls: true, user: "me", password: "p/@ss/w", db: 3},
		"redis+cluster://:pw@a:7000, b/0": {hosts: []string{"a:7000", "b:6379"}, cluster: true, password: "pw"},
		"rediss+sentinel://a,b:1/main/2?sentinel_user=s&sentinel_password=a+b%26": {
			hosts: []string{"a:26379", "b:1"}, tls: true, master: "main", db: 2, sentinelUser: "s", sentinelPassword: "a+b&",
		},
	} {
		if got, err := parse(raw); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v; want %+v", raw, got, err, want)
		}
	}
}

func TestABadURLIsExplainedWithoutItsPassword(t *testing.T) {
	for raw, want := range map[string]string{
		"hunter2@cache:6379":                               "write redis://",
		"http://:hunter2@cache":                            "write redis://",
		"redis://:hunter2%@cache":                          "%25",
		"redis://me:hunter2?@cache":                        "host 1",
		"redis://me:hunter2":                               "host 1",
		"redis://:hunter2@a,b":                             "several hosts",
		"redis://cache/hunter2":                            "number",
		"redis://cache?password=hunter2":                   "only options",
		"redis+cluster://:hunter2@a,/":                     "host 2",
		"redis+cluster://:hunter2@a/1":                     "only database 0",
		"redis+sentinel://:hunter2@a":                      "name the master",
		"redis+sentinel://a/m?sentinel_password=hunter2%z": "%25",
	} {
		if _, err := Open(Config{URL: raw}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", raw, err, want)
		}
	}
}
