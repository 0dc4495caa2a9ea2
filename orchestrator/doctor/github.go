package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sentinel/internal/config"
	"sentinel/orchestrator"
	"sentinel/sources/github"
)

const rightsRemedy = "use a token with the repo scope, or with write access to the repository's contents, issues and pull requests"

// repo is a served repository that GitHub has confirmed.
type repo struct {
	github.Repository
	address string
}

// github returns the first repository that it could read, or the zero one.
func (e *exam) github(ctx context.Context, p *orchestrator.Project) (first repo) {
	served, err := p.Served()
	if err != nil {
		e.fail("token", err, "export GH_TOKEN or run `gh auth login`, in a checkout whose origin is on GitHub")
		return first
	}
	checked := 0
	for _, r := range served {
		client, err := p.Client(r.Address)
		if err != nil {
			e.fail("token", err, "correct the address in sentinel.repos")
			continue
		}
		if e.Repo != "" && !strings.EqualFold(client.Name(), e.Repo) {
			continue
		}
		checked++
		e.Doing("asking GitHub about " + client.Name())
		if found, ok := e.rights(ctx, client); ok {
			e.labels(ctx, client, p.Config.Sentinel.Labels)
			first = cmp.Or(first, repo{Repository: found, address: r.Address})
		}
	}
	if checked == 0 && e.Repo != "" {
		e.fail("token", fmt.Errorf("%s is not served", e.Repo), "add it to sentinel.repos")
	}
	return first
}

func (e *exam) rights(ctx context.Context, client *github.Client) (github.Repository, bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, err := client.Repository(ctx)
	var login string
	if err == nil {
		login, err = client.Login(ctx)
	}
	switch login = cmp.Or(login, "the token"); {
	case github.Denied(err):
		e.fail("token", err, rightsRemedy)
	case err != nil:
		e.fail("token", err, "check the network, and GITHUB_API_URL if it is set")
	case !found.CanPush:
		e.fail("token", fmt.Errorf("%s can read %s, but not push to it", login, found.FullName), rightsRemedy)
	default:
		e.pass("token", fmt.Sprintf("%s has write access to %s", login, found.FullName))
	}
	return found, err == nil
}

func (e *exam) labels(ctx context.Context, client *github.Client, wanted config.LabelSource) {
	if !wanted.Enabled {
		return
	}
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defined, err := client.Labels(asking)
	if err != nil {
		e.fail("labels", err, rightsRemedy)
		return
	}
	missing := slices.DeleteFunc(slices.Clone(wanted.Labels), func(label string) bool {
		return slices.ContainsFunc(defined, func(name string) bool { return strings.EqualFold(name, label) })
	})
	switch {
	case len(missing) == 0:
		e.pass("labels", fmt.Sprintf("%s has %s", client.Name(), quoted(wanted.Labels)))
	case !e.Allow(fmt.Sprintf("Create %s in %s?", quoted(missing), client.Name())):
		e.report(Finding{
			Check: "labels", Result: Warned, Detail: fmt.Sprintf("%s lacks %s", client.Name(), quoted(missing)),
			Remedy: "`sentinel doctor --fix` creates what is missing",
		})
	default:
		e.create(ctx, client, missing)
	}
}

func (e *exam) create(ctx context.Context, client *github.Client, labels []string) {
	for _, label := range labels {
		if err := client.CreateLabel(ctx, label, "Asks sentinel to work on this issue"); err != nil {
			e.fail("labels", err, rightsRemedy)
			return
		}
	}
	e.pass("labels", fmt.Sprintf("created %s in %s", quoted(labels), client.Name()))
}

func quoted(labels []string) string { return `"` + strings.Join(labels, `", "`) + `"` }
