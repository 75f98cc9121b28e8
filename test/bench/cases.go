package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const (
	caseCount = 1000
	// Loops draw on this many goals. The first loop with each writes a case, and the rest reinforce it.
	goalCount = 20
)

var (
	parts  = strings.Fields("invoice checkout search login export import billing upload report calendar inventory shipping refund coupon profile webhook cache ledger payroll catalogue")
	faults = strings.Fields("timeout rounding encoding pagination deadlock overflow timezone permission ordering retry")
	words  = strings.Fields("request response handler column index queue worker schema token header buffer socket locale fixture migration cursor")
)

func goalOf(id string) string {
	n := int(crc32.ChecksumIEEE([]byte(id)) % goalCount)
	return fmt.Sprintf("Fix the %s fault in the %s service", faults[n%len(faults)], parts[n])
}

func pushCases(ctx context.Context, r *rig, server string) error {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // the same cases every time
	prose := func(count int) string {
		picked := make([]string, count)
		for i := range picked {
			picked[i] = words[random.IntN(len(words))]
		}
		return strings.Join(picked, " ")
	}
	for n := range caseCount {
		part, fault, kind := parts[n%len(parts)], faults[n/len(parts)%len(faults)], []string{"positive", "negative"}[random.IntN(2)]
		text := fmt.Sprintf("# Case: %s in the %s service, %s\n- **Date:** 2026-01-01\n- **Type:** %s\n- **Trigger/Context:** %s %s %s\n\n## Pattern/Technique\n%s\n\n"+
			"## Lessons and Heuristics\n- Do: %s\n- Don't: %s\n", fault, part, prose(2), kind, part, fault, prose(12), prose(30), prose(8), prose(8))
		file := filepath.Join(r.dir, ".loop-memory", kind+"-cases", fmt.Sprintf("CASE-%04d-%s.md", n+1, part))
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return eventually(ctx, func() error { return run(r.command(ctx, nil, "agentloop", "--server", server, "memory", "push")) })
}
