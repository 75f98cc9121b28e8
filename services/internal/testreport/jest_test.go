package testreport_test

import (
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

// Jest 22 reports it([2010], ...) with the array as its title.
func TestAJestTitleNeedNotBeText(t *testing.T) {
	report, err := testreport.Parse(`{"numTotalTests":1,"testResults":[{"name":"a.js","status":"failed",` +
		`"assertionResults":[{"ancestorTitles":["years"],"title":[2010],"status":"failed"}]}]}`)
	if err != nil || report.Count(testreport.Failed) != 1 || report.Tests[0].ID() != "a.js: years > [2010]" {
		t.Errorf("got %+v, %v", report, err)
	}
}
