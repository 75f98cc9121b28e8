package source

import (
	"net/netip"
	"slices"
	"strings"
)

// reserved is what netip does not already know to be no public host.
var reserved = strings.Fields(`0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
	::/96 64:ff9b:1::/48 100::/64 2001::/32 2001:db8::/32 fec0::/10`)

// Public reports whether an address is one of the open internet.
func Public(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	// NAT64 and 6to4 lead to the IPv4 address that they hold.
	switch bytes := address.As16(); {
	case netip.MustParsePrefix("64:ff9b::/96").Contains(address):
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	case netip.MustParsePrefix("2002::/16").Contains(address):
		address = netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() && !slices.ContainsFunc(reserved, func(prefix string) bool {
		return netip.MustParsePrefix(prefix).Contains(address)
	})
}
