package checkout

import "testing"

func TestARuleAllowsOnlyWhatItNames(t *testing.T) {
	var rules []Rule
	for _, address := range []string{"https://Git.example.com/team/*", "/srv/git/shop"} {
		pattern, err := Pattern(address)
		if err != nil {
			t.Fatal(err)
		}
		rules = append(rules, Rule{Pattern: pattern})
	}
	for address, want := range map[string]bool{
		"https://git.example.com/team/shop": true, "https://GIT.example.com/team/shop.git/": true, "https://git.example.com/team/.github": true,
		"file:///srv/git/shop": true, "/srv/git/shop": true,
		"http://git.example.com/team/shop": false, "https://git.example.com:8443/team/shop": false, "https://git.example.com.example.org/team/shop": false,
		"https://git.example.com/team/a/b": false, "https://git.example.com/team/..": false, "https://git.example.com/team/%2e%2e%2fb": false,
		"https://git.example.com/team/a?b": false, "https://git.example.com/team/..;": false, "https://u:p@git.example.com/team/shop": false,
		"https://git.example.com/teams/shop": false, "ext::true": false, "git@git.example.com:team/shop": false, "/srv/git/shop/../other": false, "": false,
	} {
		if rule, err := Match(rules, address); (rule != nil) != want {
			t.Errorf("%q: got %v, %v", address, rule, err)
		}
	}
}

func TestARefIsOneName(t *testing.T) {
	for ref, want := range map[string]bool{
		"": true, "main": true, "refs/pull/7/head": true, "v1.2.0+build": true, "修正/カート": true,
		"-x": false, "+main": false, "a:b": false, "refs/*": false, "a b": false, "main~1": false, "a..b": false, "@{1}": false,
	} {
		if err := CheckRef(ref); (err == nil) != want {
			t.Errorf("%q: got %v", ref, err)
		}
	}
}
