package cli

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// findCase returns the one case that a person means by a path, a file's name or its start, such as CASE-007.
func (a *app) findCase(ctx context.Context, typed string) (*servicev1.CaseSummary, error) {
	listed, err := a.engine.Gateway.ListCases(ctx, &servicev1.ListCasesRequest{})
	if err != nil {
		return nil, err
	}
	found := casesNamed(listed.GetCases(), typed)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) == 0 {
		a.warn(listed.GetWarnings())
		return nil, fmt.Errorf("there is no case %.300q; `agentloop memory list` shows the cases", typed)
	}
	const shown = 5
	var files []string
	for _, each := range found[:min(len(found), shown)] {
		files = append(files, each.GetFile())
	}
	return nil, fmt.Errorf("%.300q could be any of %d cases; name one in full, such as %s", typed, len(found), strings.Join(files, " or "))
}

// casesNamed prefers a whole name to a start that ends a word, and that to any start.
func casesNamed(cases []*servicev1.CaseSummary, typed string) []*servicev1.CaseSummary {
	folder, name := path.Split(casefile.PathKey(filepath.ToSlash(strings.TrimSpace(typed))))
	if name == "" {
		return nil
	}
	for _, ending := range []string{"/", ".md/", "-", ""} {
		found := slices.DeleteFunc(slices.Clone(cases), func(each *servicev1.CaseSummary) bool {
			ownFolder, own := path.Split(casefile.PathKey(each.GetFile()))
			return folder != "" && path.Base(folder) != path.Base(ownFolder) || !strings.HasPrefix(own+"/", name+ending)
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func (a *app) readCase(ctx context.Context, typed string) (*servicev1.CaseSummary, string, error) {
	if a.engine == nil {
		if err := a.connectToRead(ctx); err != nil {
			return nil, "", err
		}
	}
	found, err := a.findCase(ctx, typed)
	if err != nil {
		return nil, "", err
	}
	read, err := a.cases().ReadCaseFile(ctx, &servicev1.ReadCaseFileRequest{File: found.GetFile()})
	return found, read.GetText(), err
}
