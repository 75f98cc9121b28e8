// Package limits holds what all workers must respect together. Losing it loses
// nothing but a little patience.
package limits

import (
	"maps"
	"sync"
	"time"
)

// Provider is a model's server, as one namespace uses it.
type Provider struct{ Namespace, Name string }

// CoolDown is a time during which a provider is left alone.
type CoolDown struct {
	Until time.Time
	Cause string
}

// CoolDowns is safe for concurrent use. Its zero value holds none.
type CoolDowns struct {
	mu      sync.Mutex
	current map[Provider]CoolDown
}

// Extend makes a provider's cool-down last at least as long as wanted, and returns
// the one in force. That is the zero CoolDown if the provider may be called now.
func (c *CoolDowns) Extend(provider Provider, wanted CoolDown, now time.Time) CoolDown {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil {
		c.current = map[Provider]CoolDown{}
	}
	if wanted.Until.After(c.current[provider].Until) {
		c.current[provider] = wanted
	}
	maps.DeleteFunc(c.current, func(_ Provider, old CoolDown) bool { return !old.Until.After(now) })
	return c.current[provider]
}
