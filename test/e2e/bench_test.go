package e2e

import (
	"fmt"
	"syscall"
	"testing"
)

// fiveNotes has five template stages with file gates.
func fiveNotes() string {
	agents, stages := "agents:\n", "stages:\n"
	for i := range 5 {
		agents += fmt.Sprintf("  a%d: {template: {s%[1]d.md: '{{.goal}}'}}\n", i)
		stages += fmt.Sprintf("  - {id: s%d, role: Writer, agent: a%[1]d, outputs: [s%[1]d.md], gates: [file: {path: s%[1]d.md}]}\n", i)
	}
	return agents + stages
}

// BenchmarkRun times `run` from process start to exit.
func BenchmarkRun(b *testing.B) {
	files := map[string]string{"p.yaml": fiveNotes()}
	b.Run("new folder", func(b *testing.B) {
		for b.Loop() {
			projectFor(b, files).run(0, "run", "p.yaml", "write five notes")
		}
	})
	b.Run("used folder", func(b *testing.B) {
		p := projectFor(b, files)
		for b.Loop() {
			p.run(0, "run", "p.yaml", "write five notes")
		}
	})
}

// BenchmarkResume times `resume` after kill -9, from process start until the agent is at work again.
func BenchmarkResume(b *testing.B) {
	p := projectFor(b, oneStage(`echo x > "$BOX/there"; sleep 600`, "", ""))
	running := p.start("run", "p.yaml")
	p.awaitBoxed("there")
	for b.Loop() {
		b.StopTimer()
		running.kill(syscall.SIGKILL).exits(-1)
		p.write(p.box+"/there", "")
		b.StartTimer()
		running = p.start("resume")
		p.awaitBoxed("there")
	}
}
