package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// item is a document or a query.
type item struct {
	ID    string `json:"_id"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

type dataSet struct {
	documents, queries []item
	// grades holds each query's relevant documents.
	grades map[string]map[string]float64
}

// load keeps only the queries that have a relevant document.
func load(dir string) (set dataSet, err error) {
	if set.documents, err = readItems(filepath.Join(dir, "corpus.jsonl")); err != nil {
		return set, err
	}
	if set.queries, err = readItems(filepath.Join(dir, "queries.jsonl")); err != nil {
		return set, err
	}
	table, err := os.ReadFile(filepath.Join(dir, "qrels.tsv"))
	if errors.Is(err, fs.ErrNotExist) {
		table, err = os.ReadFile(filepath.Join(dir, "qrels", "test.tsv"))
	}
	if err != nil {
		return set, err
	}
	set.grades = map[string]map[string]float64{}
	for line := range strings.Lines(string(table)) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		if grade, _ := strconv.ParseFloat(cells[len(cells)-1], 64); len(cells) == 3 && grade > 0 {
			if set.grades[cells[0]] == nil {
				set.grades[cells[0]] = map[string]float64{}
			}
			set.grades[cells[0]][cells[1]] = grade
		}
	}
	set.queries = slices.DeleteFunc(set.queries, func(query item) bool { return set.grades[query.ID] == nil })
	if len(set.queries) == 0 || len(set.documents) == 0 {
		return set, fmt.Errorf("no query in %s has a relevant document; write qrels as query-id, corpus-id and score, with tabs between", dir)
	}
	return set, nil
}

func readItems(file string) (items []item, err error) {
	content, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	for decoder := json.NewDecoder(content); decoder.More(); {
		var next item
		if err := decoder.Decode(&next); err != nil {
			return nil, fmt.Errorf("%s, record %d: %w", file, len(items)+1, err)
		}
		items = append(items, next)
	}
	return items, nil
}
