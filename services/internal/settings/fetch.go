package settings

import (
	"net/netip"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/source"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

func readFetch(mapping yamlfile.Value, getenv func(string) string) source.Fetcher {
	get := overridden(mapping.Fields([]string{"allow_private", "timeout", "max_size"}), "AGENTLOOP_FETCH_", getenv)
	return source.Fetcher{
		Allow: readRanges(get("allow_private")), Timeout: get("timeout").Duration(time.Minute, time.Millisecond), MaxSize: get("max_size").Size(64 << 20),
	}
}

// readRanges takes true, false, or addresses and ranges.
func readRanges(value yamlfile.Value) (ranges []netip.Prefix) {
	for _, item := range value.Items() {
		if !strings.ContainsAny(item.Word(""), ".:") {
			if item.Bool(false) {
				ranges = append(ranges, netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0"))
			}
			continue
		}
		for text := range strings.FieldsSeq(strings.ReplaceAll(item.Word(""), ",", " ")) {
			allowed, err := netip.ParsePrefix(text)
			if address, notOne := netip.ParseAddr(text); notOne == nil {
				allowed, err = address.Prefix(address.BitLen())
			}
			if err != nil {
				item.Problem("%s is no IP address or range; write it like 10.1.2.3 or 10.0.0.0/8, or write true to allow all", yamlfile.Quote(text))
			}
			ranges = append(ranges, allowed)
		}
	}
	return ranges
}
