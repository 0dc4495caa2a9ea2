package redact

import "testing"

func TestSecretName(t *testing.T) {
	for name, want := range map[string]bool{
		"NPM_TOKEN": true, "PGPASSWORD": true, "x-api-key": true, "Authorization": true, "SLACK_WEBHOOK_URL": true, "DB_PASS": true,
		"": false, "PATH": false, "SSH_AUTH_SOCK": false, "SIGNING_KEY_FILE": false, "GIT_AUTHOR_NAME": false, "BYPASS": false,
	} {
		if got := SecretName(name); got != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
}
