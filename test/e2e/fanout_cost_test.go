package e2e

import (
	"fmt"
	"testing"
)

func TestAnItemOfAFanOutTakesNoMoreOfTheLogAmongTenTimesAsMany(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `
agents: {default: {template: {out.txt: "{{.item}}"}}}
stages: [{id: each, role: Filler, for_each: inputs.items, outputs: [out.txt], gates: [file: {path: out.txt}]}]
`})
	bytesPerItem := func(items int) int {
		id := fmt.Sprint("of-", items)
		p.write("items.json", numbers(items))
		p.run(0, "run", "p.yaml", "--id", id, "--input", "items=@items.json")
		return len(p.run(0, "events", id, "--json").out()) / items
	}
	if few, many := bytesPerItem(200), bytesPerItem(2000); many == 0 || many > few*11/10 {
		t.Fatalf("an item takes %d bytes among 200, and %d among 2,000", few, many)
	}
}
