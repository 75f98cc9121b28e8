package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

func init() {
	// reach says whether it could send to an address. With none, it serves itself.
	roles["reach"] = func() {
		ctx, network, address := context.Background(), os.Args[2], os.Args[3]
		if address == "self" {
			listener, err := new(net.ListenConfig).Listen(ctx, network, "127.0.0.1:0")
			if err != nil {
				fmt.Print("no")
				return
			}
			address = listener.Addr().String()
		}
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			_, err = conn.Write([]byte(os.Getenv("MESSAGE")))
		}
		fmt.Print(map[bool]string{true: "yes", false: "no"}[err == nil])
	}
}

// machine is a home with a project and some workspaces, all in the temporary folder.
type machine struct {
	*testing.T
	top, backend string
	policy       sandbox.Policy
}

func inEachBackend(t *testing.T, test func(m machine)) {
	t.Helper()
	for _, backend := range []string{"bubblewrap", "landlock", "landlock-only"} {
		t.Run(backend, func(t *testing.T) {
			if support, _ := sandbox.Probe(t.Context(), backend); support.Backend != backend {
				t.Skipf("it does not work here: %v", support.Skipped)
			}
			m := machine{T: t, top: t.TempDir(), backend: backend}
			if exit, output := run(t, shell(m.top, `set -e
				mkdir -p home/.ssh home/.tool home/project/.store spaces/mine spaces/other spaces/tmp
				echo key > home/.ssh/id; echo login > home/.tool/login; echo theirs > spaces/other/file
				ln -s .ssh home/alias; cd home/project
				echo code > main.go; echo token > .env; echo lease > .store/key; echo 'echo ran' > agent.sh; chmod +x agent.sh`)); exit.Code != 0 {
				t.Fatal(output)
			}
			m.policy = sandbox.Policy{
				Backend: backend, Writable: m.paths("spaces/mine"), Protected: m.paths("home/project"), Tmp: m.paths("spaces/tmp")[0],
				Hidden: m.paths("home/project/.store", "spaces", "missing"), Secrets: m.paths("home/.ssh", "home/.tool/login", "home/project/.env"),
			}
			test(m)
		})
	}
}

func (m machine) paths(names ...string) []string {
	for i, name := range names {
		names[i] = filepath.Join(m.top, name)
	}
	return names
}

func (m machine) command(script string) sandbox.Command {
	command := shell(m.paths("spaces/mine")[0], script)
	self, _ := os.Executable()
	command.Env = append(command.Env, "TOP="+m.top, "HOME="+m.top+"/home", "P="+m.top+"/home/project", "SELF="+self)
	command.Policy = m.policy
	return command
}

func (m machine) prints(script, want string) {
	m.Helper()
	if _, output := run(m.T, m.command(script)); output != want {
		m.Errorf("%s: got %q, want %q", script, output, want)
	}
}

func (m machine) fails(scripts ...string) {
	m.Helper()
	for _, script := range scripts {
		if exit, output := run(m.T, m.command(script)); exit.Code == 0 {
			m.Errorf("%s succeeded: %s", script, output)
		}
	}
}

func TestOnlyWritablePathsChange(t *testing.T) {
	inEachBackend(t, func(m machine) {
		m.prints(`mkdir -p a/b && echo 1 > a/f && mv a/f a/b && ln a/b/f g && echo 2 >> g && cat a/b/f && rm -r a g`, "1\n2\n")
		m.prints(`echo x > /dev/null && head -c1 /dev/urandom | wc -c > /dev/stdout; f=$(mktemp -p /dev/shm) && rm "$f" && exec 7<>/dev/ptmx`, "1\n")
		m.fails(`echo x >> $P/main.go`, `truncate -s0 $P/main.go`, `rm $P/main.go`, `mv $P/main.go .`, `touch $P/new`, `mkdir $HOME/new`,
			`ln $P/main.go hard`, `ln -s $P/main.go soft && echo x > soft`, `touch $P/.store/new`, `touch ../other/new`, `mv $P $P.old`, `rmdir "$PWD"`)
		if m.backend != "landlock-only" {
			m.fails(`chmod +x $P/main.go`, `touch $P/main.go`)
		}
		m.prints(`cat $P/main.go`, "code\n")
	})
}

func TestHiddenPathsCannotBeRead(t *testing.T) {
	inEachBackend(t, func(m machine) {
		m.prints(`$P/agent.sh; ls $P`, "ran\nagent.sh\nmain.go\n")
		m.prints(`exec 2>/dev/null; ln $HOME/.ssh/id hard; cat hard $HOME/.ssh/id $HOME/alias/id $HOME/.tool/login $P/.env $P/.store/key ../other/file`, "")
		m.fails(fmt.Sprintf(`grep -q PATH /proc/%d/environ`, os.Getpid()), fmt.Sprintf(`cat /proc/%d/root$P/.store/key`, os.Getpid()))
	})
}

func TestWhatIsOpenedShowsItsSecretsAndNoMore(t *testing.T) {
	inEachBackend(t, func(m machine) {
		command := m.command(`echo renewed >> $HOME/.tool/login; cat $HOME/.tool/login $HOME/.ssh/id 2>/dev/null`)
		command.Policy.Writable = append(m.paths("home/.tool"), command.Policy.Writable...)
		if _, output := run(m.T, command); output != "login\nrenewed\n" {
			m.Errorf("got %q", output)
		}
		m.policy.Readable = m.paths("home/project/.env")
		m.prints(`cat $P/.env`, "token\n")
		m.fails(`echo x > $P/.env`)

		m.policy.Writable = m.paths("home", "spaces/mine")
		m.prints(`echo x > $HOME/.tool/new`, "")
		m.fails(`echo x > $P/main.go`, `cat $P/.store/key`)
	})
}

func TestTmpIsPrivateWhereTheBackendCan(t *testing.T) {
	inEachBackend(t, func(m machine) {
		name := "/tmp/" + filepath.Base(filepath.Dir(m.top)) + ".hard-coded"
		if m.backend == "landlock-only" {
			m.fails("echo kept > " + name)
		} else {
			m.prints("echo kept > "+name, "")
			m.prints("cat "+name, "kept\n")
		}
		if os.Remove(name) == nil {
			m.Errorf("%s was written", name)
		}
	})
}

func TestOfflineCutsTCPAndUDP(t *testing.T) {
	inEachBackend(t, func(m machine) {
		socket := m.paths("home/db")[0]
		stream, err1 := new(net.ListenConfig).Listen(m.Context(), "tcp", "127.0.0.1:0")
		local, err2 := new(net.ListenConfig).Listen(m.Context(), "unix", socket)
		packets, err3 := new(net.ListenConfig).ListenPacket(m.Context(), "udp", "127.0.0.1:0")
		if err := errors.Join(err1, err2, err3); err != nil {
			m.Fatal(err)
		}
		defer stream.Close()
		defer local.Close()
		defer packets.Close()
		reach := fmt.Sprintf(`$SELF reach udp %s >/dev/null; $SELF reach tcp %s; $SELF reach unix %s; $SELF reach tcp self`, packets.LocalAddr(), stream.Addr(), socket)

		m.policy.Offline = true
		m.prints("export MESSAGE=offline; "+reach, "noyes"+map[bool]string{true: "no", false: "yes"}[m.backend == "landlock-only"])
		m.policy.Offline = false
		m.prints("export MESSAGE=online; "+reach, "yesyesyes")

		first := make([]byte, 16)
		_ = packets.SetDeadline(time.Now().Add(10 * time.Second))
		if n, _, err := packets.ReadFrom(first); string(first[:n]) != "online" {
			m.Errorf("the first datagram is %q, %v", first[:n], err)
		}
	})
}

func TestAConfinedCommandEndsLikeAnyOther(t *testing.T) {
	inEachBackend(t, func(m machine) {
		for script, want := range map[string]int{"exit 75": 75, "kill -9 $$": 137, "(echo >&5) 2>/dev/null || exit 3": 3} {
			if exit, output := run(m.T, m.command(script)); exit != (sandbox.Exit{Code: want}) {
				m.Errorf("%s: got %+v, %s", script, exit, output)
			}
		}
		command := m.command("")
		for program, want := range map[string]int{"no-such-program": 127, m.paths("home/project/main.go")[0]: 126} {
			command.Argv = []string{program}
			if exit, _ := run(m.T, command); exit.Code != want || !strings.Contains(exit.StartError, program) {
				m.Errorf("%s: got %+v", program, exit)
			}
		}

		ctx, cancel := context.WithCancel(m.Context())
		defer cancel()
		command = m.command(`trap ': >tidied; exit 0' TERM; sleep 60 & echo ready; wait`)
		command.Stdout = onOutput(func(string) { cancel() })
		_, _ = sandbox.Run(ctx, command)
		m.prints("ls", "tidied\n")
	})
}

func TestAConfinedCommandConversesOverPipes(t *testing.T) {
	inEachBackend(t, func(m machine) {
		questions, ask, err := os.Pipe()
		if err != nil {
			m.Fatal(err)
		}
		defer questions.Close()
		var heard string
		command := m.command(`echo 1; while read -r n; do echo $((n * 2)); done`)
		command.Stdin, command.Stdout = questions, onOutput(func(text string) {
			if heard += text; text == "8\n" {
				_ = ask.Close()
			}
			_, _ = ask.WriteString(text)
		})
		if _, err := sandbox.Run(m.Context(), command); err != nil || heard != "1\n2\n4\n8\n" {
			m.Errorf("got %q, %v", heard, err)
		}
	})
}

func TestNoDescendantOutlivesAConfinedCommand(t *testing.T) {
	inEachBackend(t, func(m machine) {
		for name, leftover := range leftovers {
			dir, prelude, allDead := witness(m.T)
			command := shell(dir, prelude+leftover+"\n:")
			command.Policy = sandbox.Policy{Backend: m.backend, Writable: []string{dir}}
			if exit, output := run(m.T, command); exit.Code != 0 || !allDead() {
				m.Errorf("%s: a descendant lives, or: %+v, %s", name, exit, output)
			}
		}
	})
}

func TestProbeSaysWhyABackendIsSkipped(t *testing.T) {
	broken := t.TempDir()
	if err := exec.CommandContext(t.Context(), "sh", "-c", `printf '#!/bin/sh\necho "no permission" >&2; exit 1' > $0/bwrap; chmod +x $0/bwrap`, broken).Run(); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", broken)
	if support, err := sandbox.Probe(t.Context(), ""); err != nil || support.Backend == "bubblewrap" || support.Skipped[0] != "bubblewrap: no permission" {
		t.Errorf("got %+v, %v", support, err)
	}
	if _, err := sandbox.Probe(t.Context(), "bubblewrap"); err == nil || !strings.Contains(err.Error(), "no permission") {
		t.Errorf("when asked for by name: got %v", err)
	}
	off, _ := sandbox.Probe(t.Context(), "off")
	none := sandbox.Support{Skipped: []string{"why"}}
	if off.Warning() != "" || !strings.Contains(none.Warning(), "why") || off.CanCutNetwork() == nil || none.CanCutNetwork() == nil {
		t.Errorf("off warns %q, and none %q; neither can cut the network", off.Warning(), none.Warning())
	}
}
