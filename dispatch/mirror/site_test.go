package mirror

import "testing"

func TestSite(t *testing.T) {
	for api, want := range map[string]string{
		"":                                "https://github.com",
		"https://API.github.com:443/":     "https://github.com",
		"https://api.acme.ghe.com":        "https://acme.ghe.com",
		"https://api.example.com/api/v3/": "https://api.example.com",
	} {
		if got := site(api); got != want {
			t.Errorf("site(%q) = %q, want %q", api, got, want)
		}
	}
}
