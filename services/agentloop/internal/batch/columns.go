package batch

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/rows"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// wholeRow, as a column of --map, gives an input every cell under its column's name.
const wholeRow = "*"

// Mapping says which inputs a batch wants, and how the user has tied them to columns.
type Mapping struct {
	// Inputs are the pipeline's and the command's, each with whether a column must give it.
	Inputs map[string]bool
	// Columns are by input.
	Columns map[string]string
	// Key is the column that identifies a row, if any.
	Key string
}

// Needed returns the inputs that a column must give.
func (m Mapping) Needed() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(m.Inputs)), func(name string) bool { return !m.Inputs[name] })
}

// Expected returns the names that the header must have. One that it may lack could be a word in the data.
func (m Mapping) Expected() []string {
	names := slices.DeleteFunc(m.Needed(), func(name string) bool { return m.Columns[name] != "" })
	names = slices.DeleteFunc(slices.AppendSeq(names, maps.Values(m.Columns)), func(name string) bool { return strings.TrimSpace(name) == wholeRow })
	if m.Key != "" {
		names = append(names, m.Key)
	}
	return names
}

// Columns turns a row's cells into inputs.
type Columns struct {
	header []string
	// inputs are in the order of their columns.
	inputs []input
	// key is the input that identifies a row, if any.
	key string
}

type input struct {
	name string
	// column is -1 for the whole row.
	column int
	// unnamed says that the column has no name, so it is passed on only where it is filled.
	unnamed bool
}

// Match ties each column to an input, and names every column that is missing.
func (m Mapping) Match(header []string) (Columns, error) {
	c := Columns{header: header}
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(m.Columns)) {
		if strings.TrimSpace(m.Columns[name]) == wholeRow {
			c.inputs = append(c.inputs, input{name: name, column: -1})
		} else if column, problem := c.find(m.Columns[name]); problem != "" {
			problems = append(problems, fmt.Sprintf("--map %s: %s", name, problem))
		} else {
			c.inputs = append(c.inputs, input{name: name, column: column})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Inputs)) {
		switch column, problem := c.find(name); {
		case m.Columns[name] != "":
		case problem == "":
			c.inputs = append(c.inputs, input{name: name, column: column})
		case column >= 0:
			problems = append(problems, problem)
		case m.Inputs[name]:
			problems = append(problems, fmt.Sprintf("%s; name another with --map %s=COLUMN, or give every row one value with --input %[2]s=TEXT", problem, name))
		}
	}
	c.passOnTheRest()
	if m.Key != "" {
		if column, problem := c.find(m.Key); problem != "" {
			problems = append(problems, "--key: "+problem)
		} else {
			c.key = c.inputs[slices.IndexFunc(c.inputs, func(in input) bool { return in.column == column })].name
		}
	}
	if len(problems) > 0 {
		return c, fmt.Errorf("%s\nIts columns are: %.1000s\nTo give an input the whole row, use --map INPUT='*'", strings.Join(problems, "\n"), strings.Join(header, ", "))
	}
	return c, nil
}

// find returns the one column with a name. With a problem, the column is -1 if there is none.
func (c *Columns) find(name string) (column int, problem string) {
	named := func(header string) bool { return rows.Fold(header) == rows.Fold(name) }
	switch column = slices.IndexFunc(c.header, named); {
	case column < 0:
		problem = fmt.Sprintf("the column %q is missing", name)
		if nearest := yamlfile.Nearest(name, c.header); nearest != "" {
			problem += fmt.Sprintf(" (is it %q?)", strings.TrimSpace(nearest))
		}
	case slices.ContainsFunc(c.header[column+1:], named):
		problem = fmt.Sprintf("two columns are named %q; rename one", name)
	}
	return column, problem
}

// passOnTheRest gives each column that no input asked for a name that an input may have.
func (c *Columns) passOnTheRest() {
	taken, used := map[string]bool{}, map[int]bool{}
	for _, in := range c.inputs {
		taken[in.name], used[in.column] = true, true
	}
	for column, header := range c.header {
		if used[column] {
			continue
		}
		name := strings.Map(func(r rune) rune {
			if strings.ContainsRune(`/\=`, r) || unicode.IsControl(r) {
				return '_'
			}
			return r
		}, fmt.Sprintf("%.60s", rows.Fold(header)))
		unnamed := strings.Trim(name, ".") == ""
		if unnamed {
			name = fmt.Sprint("column_", column+1)
		}
		for first, n := name, 2; taken[name]; n++ {
			name = fmt.Sprint(first, "_", n)
		}
		taken[name], c.inputs = true, append(c.inputs, input{name, column, unnamed})
	}
	slices.SortStableFunc(c.inputs, func(a, b input) int { return a.column - b.column })
}

// Has reports whether a column gives an input.
func (c *Columns) Has(name string) bool {
	return slices.ContainsFunc(c.inputs, func(in input) bool { return in.name == name })
}

func (c *Columns) of(cells []string) map[string]string {
	values := make(map[string]string, len(c.inputs))
	for _, in := range c.inputs {
		switch {
		case in.column < 0:
			values[in.name] = c.labelled(cells)
		case !in.unnamed || !isBlank(cells[in.column]):
			values[in.name] = cells[in.column]
		}
	}
	return values
}

func (c *Columns) labelled(cells []string) string {
	var text strings.Builder
	for column, cell := range cells {
		if !isBlank(cell) {
			fmt.Fprintf(&text, "%s: %s\n", strings.TrimSpace(c.header[column]), cell)
		}
	}
	return text.String()
}

var totals = lazy.Regexp(`(?i)^\s*((grand |sub-?)?totals?|sum|合計|小計|総計)[\s:]*$`)

// noData finds the lines that a sheet has beside its rows, such as units and totals.
func (b *Batch) noData(row job) string {
	blanks := 0
	for _, name := range b.Needed {
		if isBlank(row.inputs[name]) {
			blanks++
		}
	}
	switch {
	case blanks > 1 && blanks == len(b.Needed):
		return "every cell that the pipeline reads is empty; fill them in, or delete the row"
	case blanks > 0 && totals().MatchString(row.Cells[0]):
		return "it looks like a line of totals; delete it, or fill in its cells"
	}
	return ""
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
