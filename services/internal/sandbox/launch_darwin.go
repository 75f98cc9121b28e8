package sandbox

import (
	"fmt"
	"os"
	"strings"
)

const sandboxExec = "/usr/bin/sandbox-exec"

var backends = []backend{{
	name: "sandbox-exec",
	missing: func() error {
		_, err := os.Stat(sandboxExec)
		return err
	},
	limits: func() []string {
		return []string{
			"programs that ignore TMPDIR cannot write to /tmp",
			"tasks can read the environment of your other processes",
			`"network: false" leaves this machine's own services in reach`,
		}
	},
}}

func actAsStage() {}

// launch starts a confined job. Exit says why the program could not start.
func launch(job order) (pid int, failed Exit, err error) {
	program, _, err := find(job)
	if err != nil {
		return 0, startFailure(job.Argv[0], err), nil
	}
	job.Argv = append(append(seatbelt(job.Confinement), program), job.Argv[1:]...)
	pid, failed = start(job)
	return pid, failed, nil
}

// seatbelt returns sandbox-exec and its flags. In a profile the last rule that
// matches decides. Paths go in as parameters, which need no quoting.
func seatbelt(c confinement) []string {
	argv := []string{sandboxExec}
	var profile strings.Builder
	profile.WriteString(`(version 1) (allow default) (deny file-write*) (deny appleevent-send) (deny lsopen)
		(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))`)
	if c.Offline {
		profile.WriteString(`(deny network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
			(deny network-inbound (local ip "*:*"))
			(allow network-outbound (remote ip "localhost:*")) (allow network-inbound (local ip "localhost:*"))`)
	}
	for i, r := range c.Rules {
		argv = append(argv, "-D", fmt.Sprintf("P%d=%s", i, r.Path))
		read, write := "allow", "deny"
		switch r.Access {
		case hidden:
			read = "deny"
		case writable:
			write = "allow"
		case readable:
		}
		fmt.Fprintf(&profile, `(%[1]s file-read-data (subpath (param "P%[3]d"))) (%[2]s file-write* (subpath (param "P%[3]d")))
			(%[1]s network-outbound (remote unix-socket (subpath (param "P%[3]d"))))`, read, write, i)
	}
	return append(argv, "-p", profile.String(), "--")
}
