package sandbox

import (
	"fmt"
	"time"
)

const (
	// A glance costs a system call or two, and says whether a count is worth making.
	glanceEvery = 100 * time.Millisecond
	// A count is made now and then anyway, taking at most one part in countShare of the time.
	countEvery = 2 * time.Second
	countShare = 200
)

// Limits stop a command that runs away. They hold with or without a backend. Zero is unbounded.
type Limits struct {
	// Processes bounds the processes and threads that are alive at once.
	Processes int
	// Disk bounds the bytes in the files that it has written under Dirs, or holds open to write.
	Disk int64
	Dirs []string
}

// LimitError is Run's error for a command that was killed for passing a limit.
type LimitError struct{ Cause string }

func (e *LimitError) Error() string { return "the command was stopped: " + e.Cause }

// watch sends the cause when a limit is passed. It lasts as long as the supervisor.
func (l Limits) watch(began time.Time, mark string) <-chan string {
	passed := make(chan string, 2)
	if l.Processes > 0 {
		go func() { passed <- poll(l.processGauge(mark)) }()
	}
	if l.Disk > 0 {
		go func() { passed <- poll(l.diskGauge(began)) }()
	}
	return passed
}

// gauge follows something that is costly to count.
type gauge struct {
	// rise is the most by which it can have risen since the last call.
	rise func() int64
	// count returns how far it is from its limit, or else the cause for stopping.
	count func() (room int64, cause string)
	room  int64
}

func poll(g gauge) string {
	due := time.Now().Add(countEvery)
	for {
		time.Sleep(glanceEvery)
		now := time.Now()
		if g.room -= g.rise(); g.room >= 0 && now.Before(due) {
			continue
		}
		var cause string
		if g.room, cause = g.count(); cause != "" {
			return cause
		}
		due = time.Now().Add(max(countEvery, countShare*min(time.Since(now), time.Second)))
	}
}

func (l Limits) processGauge(mark string) gauge {
	last := newestPID()
	return gauge{
		room: int64(l.Processes),
		rise: func() int64 {
			before := last
			if last = newestPID(); last < before {
				return int64(l.Processes) + 1 // The IDs have wrapped round.
			}
			return int64(last - before)
		},
		count: func() (int64, string) {
			if room := l.Processes - countThreads(mark, l.Processes); room >= 0 {
				return int64(room), ""
			}
			return 0, fmt.Sprintf("it had more than %d processes and threads at once; start fewer, or raise limits.processes in agentloop.yaml", l.Processes)
		},
	}
}
