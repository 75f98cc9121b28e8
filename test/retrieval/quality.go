package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// quality prints the means over all queries, for each layout.
func quality(ctx context.Context, p project, set dataSet, chosen []string) error {
	fmt.Printf("%d cases, %d queries\n%-8s %8s %9s %10s\n", len(set.documents), len(set.queries), "layout", "nDCG@10", "recall@5", "recall@10")
	for _, layout := range chosen {
		ids := map[string]string{}
		for i, document := range set.documents {
			ids[caseFile(i)] = document.ID
			if err := p.write(i, layout, document); err != nil {
				return err
			}
		}
		search, err := p.search(ctx)
		if err != nil {
			return err
		}
		var gain, atFive, atTen float64
		for _, query := range set.queries {
			found, err := search.ask(query.Text)
			if err != nil {
				return errors.Join(err, search.close())
			}
			for i, file := range found {
				found[i] = ids[file]
			}
			grades := set.grades[query.ID]
			gain, atFive, atTen = gain+ndcg(found, grades), atFive+recall(found, grades, 5), atTen+recall(found, grades, 10)
		}
		if err := search.close(); err != nil {
			return err
		}
		n := float64(len(set.queries))
		fmt.Printf("%-8s %8.3f %9.3f %10.3f\n", layout, gain/n, atFive/n, atTen/n)
	}
	return nil
}

// ndcg is at ten, with trec_eval's linear gain.
func ndcg(found []string, grades map[string]float64) float64 {
	ideal := slices.Sorted(maps.Values(grades))
	slices.Reverse(ideal)
	var got, most float64
	for i := range 10 {
		discount := math.Log2(float64(i + 2))
		if i < len(found) {
			got += grades[found[i]] / discount
		}
		if i < len(ideal) {
			most += ideal[i] / discount
		}
	}
	return got / most
}

func recall(found []string, grades map[string]float64, depth int) float64 {
	relevant := 0.0
	for _, id := range found[:min(depth, len(found))] {
		if grades[id] > 0 {
			relevant++
		}
	}
	return relevant / float64(len(grades))
}
