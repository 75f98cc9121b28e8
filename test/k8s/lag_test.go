//go:build k8s

package k8s

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
)

// lag asks a NATS cluster what KEDA's nats-jetstream scaler asks: it finds the
// nodes by their routes, and believes the one that leads the consumer.
func (b bundled) lag(t *testing.T, endpoint, account, stream, consumer string) (int, error) {
	t.Helper()
	var varz struct{ Cluster struct{ URLs []string } }
	monitor(t, "http://"+endpoint+"/varz", &varz)
	for _, route := range varz.Cluster.URLs {
		node, _, _ := strings.Cut(route, ".")
		var jsz struct {
			Accounts []struct {
				Streams []struct {
					Name      string
					Consumers []struct {
						Name    string
						Pending int `json:"num_pending"`
						Running int `json:"num_ack_pending"`
						Cluster struct{ Leader string }
					} `json:"consumer_detail"`
				} `json:"stream_detail"`
			} `json:"account_details"`
		}
		monitor(t, fmt.Sprintf("http://%s.%s/jsz?consumers=true&config=true&acc=%s", node, endpoint, url.QueryEscape(account)), &jsz)
		for _, a := range jsz.Accounts {
			for _, s := range a.Streams {
				for _, c := range s.Consumers {
					if s.Name == stream && c.Name == consumer && c.Cluster.Leader == node {
						return c.Pending + c.Running, nil
					}
				}
			}
		}
	}
	return 0, fmt.Errorf("none of %v leads the consumer %s of %s", varz.Cluster.URLs, consumer, stream)
}

func monitor(t *testing.T, address string, into any) {
	t.Helper()
	clusterDNS := &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, os.Getenv("NODE")+":53")
	}}
	client := http.Client{Transport: &http.Transport{DialContext: (&net.Dialer{Resolver: clusterDNS}).DialContext, DisableKeepAlives: true}}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	response, err := client.Do(request)
	must(t, err)
	defer response.Body.Close()
	must(t, json.NewDecoder(response.Body).Decode(into))
}
