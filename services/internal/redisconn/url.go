package redisconn

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

type address struct {
	hosts                          []string
	tls, cluster                   bool
	master                         string
	db                             int
	user, password                 string
	sentinelUser, sentinelPassword string
}

// parse does without net/url, which refuses a list of hosts and quotes the
// whole URL in its errors. In a mistyped URL any part may be a password, so no
// error quotes one.
func parse(raw string) (at address, err error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(raw), "://")
	protocol, mode, _ := strings.Cut(strings.ToLower(scheme), "+")
	if rest == "" || (protocol != "redis" && protocol != "rediss") || (mode != "" && mode != "cluster" && mode != "sentinel") {
		return at, errors.New("write redis://HOST:PORT, redis+cluster://HOST:PORT,... or redis+sentinel://HOST:PORT,.../MASTER, with rediss for TLS")
	}
	at.tls, at.cluster = protocol == "rediss", mode == "cluster"
	rest, query, _ := strings.Cut(rest, "?")
	if end := strings.LastIndex(rest, "@"); end >= 0 {
		user, password, _ := strings.Cut(rest[:end], ":")
		var userErr error
		at.user, userErr = url.PathUnescape(user)
		if at.password, err = url.PathUnescape(password); err != nil || userErr != nil {
			return at, errors.New("the user or password holds a bare %; write it as %25, or use --redis-password")
		}
		rest = rest[end+1:]
	}
	hosts, path, _ := strings.Cut(rest, "/")
	if err := at.readHosts(hosts, mode); err != nil {
		return at, err
	}
	if err := at.readPath(strings.TrimSuffix(path, "/"), mode); err != nil {
		return at, err
	}
	return at, at.readQuery(query, mode)
}

func (at *address) readHosts(list, mode string) error {
	defaultPort := "6379"
	if mode == "sentinel" {
		defaultPort = "26379"
	}
	for i, entry := range strings.Split(list, ",") {
		entry = strings.TrimSpace(entry)
		if !strings.Contains(entry, ":") || strings.HasSuffix(entry, "]") {
			entry += ":" + defaultPort
		}
		host, port, _ := net.SplitHostPort(entry)
		if number, err := strconv.ParseUint(port, 10, 16); host == "" || err != nil || number == 0 {
			return fmt.Errorf("host %d is not HOST or HOST:PORT; if a password holds a ?, write it as %%3F or use --redis-password", i+1)
		}
		at.hosts = append(at.hosts, entry)
	}
	if mode == "" && len(at.hosts) > 1 {
		return errors.New("several hosts need redis+cluster:// or redis+sentinel://")
	}
	return nil
}

func (at *address) readPath(path, mode string) (err error) {
	if mode == "sentinel" {
		at.master, path, _ = strings.Cut(path, "/")
		if at.master, err = url.PathUnescape(at.master); err != nil || at.master == "" {
			return errors.New("name the master after the Sentinels, as in redis+sentinel://HOST:26379/mymaster")
		}
	}
	if path == "" {
		return nil
	}
	if at.db, err = strconv.Atoi(path); err != nil || at.db < 0 {
		return errors.New("the URL must end in a database's number, such as /0, or in none")
	}
	if at.cluster && at.db != 0 {
		return errors.New("a Cluster has only database 0; leave the number out")
	}
	return nil
}

func (at *address) readQuery(query, mode string) (err error) {
	for option := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(option, "=")
		field := map[string]*string{"sentinel_user": &at.sentinelUser, "sentinel_password": &at.sentinelPassword}[name]
		if field == nil || mode != "sentinel" {
			return errors.New("the only options after ? are sentinel_user and sentinel_password, with redis+sentinel://")
		}
		if *field, err = url.PathUnescape(value); err != nil {
			return fmt.Errorf("%s holds a bare %%; write it as %%25", name)
		}
	}
	return nil
}
