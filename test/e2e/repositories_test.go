//go:build repositories

// These tests install packages from their registries: `make test-repositories`.

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// mendPipeline's agent is a script in the box, on a project whose test fails.
const mendPipeline = `
workspace: project
max_retries: 0
on_exhausted: fail
agents: {default: {command: 'sh -e "$BOX/mend.sh"'}}
stages: [{id: fix, role: Fixer, gates: [red_green: {reruns: 0}]}]
`

// makeVenv borrows pip and pytest, which would take seconds to install.
const makeVenv = "python3 -m venv --without-pip --system-site-packages"

// onlyAFixIsGreen runs a loop whose agent does nothing, and one that runs fix.
// The user's own tree stays as it was, so only the workspace's code can pass.
func (p *project) onlyAFixIsGreen(fix, test string, args ...string) (said string) {
	p.Helper()
	p.write("mend.yaml", mendPipeline)
	args = append([]string{"run", "mend.yaml", "--json"}, args...)
	p.write(p.box+"/mend.sh", "echo idle > idle.txt")
	contains(p, p.run(1, args...).state().refusals(), "red_green: ", test)
	p.write(p.box+"/mend.sh", fix)
	return p.run(0, args...).err()
}

func pnpmProject(t *testing.T) *project {
	t.Helper()
	const tests = `"type": "module", "scripts": {"test": "node --test"}`
	p := newProject(t, map[string]string{
		".gitignore": "node_modules\ndist\n", "package.json": `{"private": true}`, "pnpm-workspace.yaml": "packages: [packages/*]\n",
		"packages/calc/package.json": `{"name": "calc", "main": "dist/index.js", "type": "module", "dependencies": {"is-number": "7.0.0"},
			"scripts": {"build": "mkdir -p dist && cp index.js dist", "test": "node --test"}}`,
		"packages/calc/index.js":     "import isNumber from 'is-number';\nexport const max = (a, b) => isNumber(a) && Math.min(a, b);\n",
		"packages/calc/old.test.js":  "import test from 'node:test';\ntest('long broken', () => { throw new Error('no'); });\n",
		"packages/shop/package.json": `{"name": "shop", ` + tests + `, "dependencies": {"calc": "workspace:*"}}`,
		"packages/shop/same.test.js": nodeTest("same", "max(1, 1), 1"),
	})
	tools := t.TempDir()
	p.sh("npm install --silent --prefix " + tools + " pnpm@10")
	p.env = append(p.env, "PATH="+filepath.Join(tools, "node_modules", ".bin")+":"+os.Getenv("PATH"))
	p.sh("git init -q; pnpm install --silent --store-dir " + tools + "/store; pnpm -r build")
	p.write(p.box+"/larger.test.js", nodeTest("larger", "max(1, 2), 2"))
	return p
}

func nodeTest(name, equal string) string {
	return fmt.Sprintf("import test from 'node:test';\nimport assert from 'node:assert';\nimport { max } from 'calc';\ntest('%s', () => assert.equal(%s));\n", name, equal)
}

func TestBugfixInAPnpmWorkspace(t *testing.T) {
	for name, c := range map[string]struct{ prepare, chosen string }{
		"installed":     {":", "environment: share node_modules, packages/calc/node_modules, packages/shop/node_modules"},
		"a fresh clone": {"git clean -qfdX", "environment: setup pnpm install --frozen-lockfile"},
	} {
		t.Run(name, func(t *testing.T) {
			p := pnpmProject(t)
			p.sh(c.prepare)
			p.write("agentloop.yaml", "environment: {env: [BOX]}\nagents: {default: {command: '\"$BOX/agent.sh\"'}}\n")
			p.write(p.box+"/agent.sh", byStage(`
reproduce) cp "$BOX/larger.test.js" packages/shop;;
root_cause) echo It takes the smaller of the two. > root-cause.md;;
fix) [ "$AGENTLOOP_CYCLE" = 1 ] || sed -i.old s/Math.min/Math.max/ packages/calc/index.js; rm -f packages/calc/*.old;;
test) echo Checked. > test-notes.md;;
document) echo Return the larger value from max. > fix-summary.md;;`))
			run := p.run(0, "run", "bugfix", "max returns the smaller", "--json")
			contains(t, run.err(), "tests: pnpm --filter ./packages/calc run build && pnpm -r test", c.chosen)
			equal(t, run.state().stages(), "reproduce:completed:1 root_cause:completed:1 fix:completed:2 test:completed:1 document:completed:1")
			contains(t, p.cases("negative")[0], "red_green", "larger")
			contains(t, p.read("packages/calc/index.js"), "Math.min")
		})
	}
}

func TestAnEditableInstallLoadsTheWorkspacesCode(t *testing.T) {
	const (
		setuptools = "[build-system]\nrequires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'\n"
		mapped     = setuptools + "[tool.setuptools]\npackages = ['calc']\npackage-dir = {calc = 'src/calc'}\n"
		hatch      = "[build-system]\nrequires = ['hatchling']\nbuild-backend = 'hatchling.build'\n[tool.hatch.build]\ndev-mode-exact = true\n"
	)
	for name, c := range map[string]struct {
		build, flags, pointer string
		outside               bool
	}{
		"a .pth file, in the project": {setuptools, "", "__editable__.calc-1.pth", false},
		"a .pth file, outside":        {setuptools, "", "__editable__.calc-1.pth", true},
		"a finder, in the project":    {mapped, "", "__editable___calc_1_finder.py", false},
		"a finder, outside":           {mapped, "", "__editable___calc_1_finder.py", true},
		"a tree of links, outside":    {setuptools, "-C editable_mode=strict", "__editable__.calc-1.pth", true},
		"hatchling's finder, outside": {hatch, "", "editables", true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, map[string]string{
				".gitignore":           ".venv\nbuild\n*.egg-info\n__pycache__\n",
				"pyproject.toml":       "[project]\nname = 'calc'\nversion = '1'\nscripts = {larger = 'calc:main'}\n" + c.build,
				"src/calc/__init__.py": "def larger(a, b):\n    return min(a, b)\n\ndef main():\n    print(larger(1, 2))\n",
				"tests/test_calc.py": "import subprocess\nimport calc\n\ndef test_import():\n    assert calc.larger(1, 2) == 2\n\n" +
					"def test_script():\n    assert subprocess.check_output(['larger']) == b'2\\n'\n",
			})
			venv := filepath.Join(p.dir, ".venv")
			// Neither command puts src on the path, as the one that is found does.
			command := `PYTHONPATH=tests PATH="$PWD/.venv/bin:$PATH" .venv/bin/python -m pytest`
			if c.outside {
				venv, command = t.TempDir(), "python -m pytest"
				p.env = append(p.env, "PATH="+venv+"/bin:"+os.Getenv("PATH"))
			}
			p.sh(fmt.Sprintf("git init -q; "+makeVenv+" '%s'; '%[1]s/bin/python' -m pip install -q -e . %s; ls -d '%[1]s'/lib/*/site-packages/%[3]s", venv, c.flags, c.pointer))
			const fix = "sed s/min/max/ src/calc/__init__.py > new; mv new src/calc/__init__.py"
			// The agent's own run of the tests must see its fix too.
			said := p.onlyAFixIsGreen(fix+"; "+command, "test_script", "--input", "test_command="+command)
			equal(t, strings.Contains(said, "share .venv"), !c.outside)
			if !c.outside {
				contains(t, p.run(0, "run", "mend.yaml").err(), "tests: ", venv)
			}
		})
	}
}

func TestMochaUnderAnOldNyc(t *testing.T) {
	p := newProject(t, map[string]string{
		".gitignore": "node_modules\n.nyc_output\n", "package.json": `{"scripts": {"test": "nyc mocha --reporter dot"}}`, "calc.js": "exports.max = Math.min;\n",
		"test/calc.js": "it('larger', () => require('assert').equal(require('../calc').max(1, 2), 2));\n",
	})
	p.sh("git init -q; npm install --silent --save-dev nyc@14 mocha@6")
	p.onlyAFixIsGreen("echo 'exports.max = Math.max;' > calc.js", "larger")
}
