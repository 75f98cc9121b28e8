package main

import (
	"fmt"
	"strconv"
	"strings"
)

// shape makes a text of about a given size.
type shape struct {
	name string
	text func(size int) string
}

// like reads a pattern in which each «part» is repeated, all equally often, with § as its count so far.
func like(pattern string) shape {
	parts := strings.Split(strings.ReplaceAll(pattern, "»", "«"), "«")
	unit := 0
	for i := 1; i < len(parts); i += 2 {
		unit += len(parts[i])
	}
	return shape{fmt.Sprintf("%.70q", pattern), func(size int) string {
		var text strings.Builder
		for i, part := range parts {
			if i%2 == 0 {
				text.WriteString(part)
				continue
			}
			for n := range size / unit {
				text.WriteString(strings.ReplaceAll(part, "§", strconv.Itoa(n)))
			}
		}
		return text.String()
	}}
}

func shapes(patterns ...string) []shape {
	var all []shape
	for _, pattern := range patterns {
		all = append(all, like(pattern))
	}
	return all
}

func between(head, tail string, inner []shape) []shape {
	var all []shape
	for _, s := range inner {
		all = append(all, shape{s.name, func(size int) string { return head + s.text(size) + tail }})
	}
	return all
}

func after(head string, inner []shape) []shape { return between(head, "", inner) }

func cited(inner []shape) []shape { return between("", footnote, inner) }
