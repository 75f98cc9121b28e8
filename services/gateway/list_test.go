package gateway

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestPagesStayStableWhileLoopsComeAndChange(t *testing.T) {
	a := newAPI(t)
	for i := range 7 {
		a.post(map[string]any{"id": fmt.Sprint(i), "labels": map[string]string{"顧客": "a=b&" + fmt.Sprint(i%2)}}).next()
	}
	first := a.get("/loops?page_size=3")
	same(t, first.Get("loops.#.id").Raw, `["6","5","4"]`)
	a.post(map[string]any{"id": "newer"}).next()
	a.deliver("2", nil)
	token := first.Get("next_page_token").Str
	second := serve(a.tenant).get("/loops?page_size=3&page_token=" + token)
	same(t, second.Get("loops.#.id").Raw, `["3","2","1"]`)
	same(t, a.get("/loops?page_size=1&page_token="+second.Get("next_page_token").Str).Get("[loops.#.id,next_page_token]").Raw, `[["0"],""]`)

	created := func(i int) string { return first.Get(fmt.Sprint("loops.", i, ".created_at")).Str }
	for query, want := range map[string]string{
		"statuses=escalated&statuses=STATUS_FAILED":    `["2"]`,
		"reasons=Approval&pipeline=writer":             `["2"]`,
		"pipeline=other":                               `[]`,
		"labels=" + url.QueryEscape("顧客=a=b&1"):        `["5","3","1"]`,
		"since=" + created(2) + "&until=" + created(0): `["5","4"]`,
	} {
		same(t, a.get("/loops?"+query).Get("loops.#.id").Raw, want)
	}
	for _, query := range []string{"page_token=" + token + "&statuses=running", "page_token=" + token[:len(token)-2], "page_token=*"} {
		same(t, a.call("GET "+inDefault+"/loops?"+query, "").refused(400, "INVALID_ARGUMENT"), "page_token")
	}
}

func TestAPageOfLongGoalsIsCutShort(t *testing.T) {
	a := newAPI(t)
	for i := range 4 {
		a.post(map[string]any{"id": fmt.Sprint(i), "goal": strings.Repeat("x", 800<<10)}).next()
	}
	first := a.get("/loops")
	same(t, first.Get("loops.#.id").Raw, `["3","2","1"]`)
	same(t, a.get("/loops?page_token="+first.Get("next_page_token").Str).Get("loops.#.id").Raw, `["0"]`)
}
