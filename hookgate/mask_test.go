package hookgate

import (
	"strings"
	"testing"

	"sentinel/internal/redact"
)

func TestMaskTyped(t *testing.T) {
	// Each # stands for a secret, which is all that may be hidden.
	for _, form := range []string{
		"mysql --password # db", "export db_password=#; ls", `{"token": "# #", "a": "b"}`, "my password: #", "curl -u 'me:#' x",
		"git push -u origin a:b", "the token expired", "login --token $TOKEN", "é key", "--key=", "\xff",
	} {
		want := strings.NewReplacer("# #", redact.Mask, "#", redact.Mask).Replace(form)
		if got := maskTyped(strings.ReplaceAll(form, "#", "hunter2"), 100); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
