package tenancy

import (
	"fmt"

	"github.com/agentloop-dev/agentloop/services/internal/checkout"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Repository returns the rule that allows an address. An open namespace allows any, by no rule.
func (n *Namespace) Repository(address string) (*checkout.Rule, error) {
	if n.Open {
		return nil, nil
	}
	rule, err := checkout.Match(n.Repositories, address)
	if err == nil && rule == nil {
		err = fmt.Errorf("the namespace %q does not allow the repository %.200q; ask its operator to list it under `repositories`", n.Name, address)
	}
	return rule, err
}

func readRepositories(list yamlfile.Value, known secrets) (rules []checkout.Rule) {
	for _, item := range list.Items() {
		var rule checkout.Rule
		address := item
		if item.IsMapping() {
			fields := item.Fields([]string{"url", "secret", "username"})
			address, rule.Username = fields.Get("url"), fields.Get("username").Word("x-access-token")
			if secret := fields.Get("secret"); secret.Given() {
				rule.Password = known.named(secret)
				checkURL(address, address.Word(""), true)
			}
		}
		var err error
		if rule.Pattern, err = checkout.Pattern(address.Word("")); err != nil {
			address.Problem("%v", err)
		}
		rules = append(rules, rule)
	}
	return rules
}
