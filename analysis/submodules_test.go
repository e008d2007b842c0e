package analysis_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/config"
)

var (
	sharedBase = files{
		"base/kustomization.yaml": "resources: [settings.yaml]\n",
		"base/settings.yaml":      portMap("shared", `"1"`),
		"plain/settings.yaml":     portMap("plain", `"1"`),
		"examples/broken.yaml":    portMap("example", "1"),
	}
	unpushed = strings.Repeat("1", 40)
)

// withVendor commits a repository in which `shop` has a base in the submodule vendor, `plain` a path, and `web` none.
func withVendor(h *gitHost) (base, vendor string) {
	vendor = h.commit("vendor", "", sharedBase)
	return h.commit("gitops", "", files{
		".gitmodules": gitmodules("vendor", "../vendor.git", "themes/book", "../theme.git"),
		"vendor":      "@" + vendor, "themes/book": "@" + unpushed,
		"argocd/shop.yaml":        h.application("shop", "path: shop"),
		"argocd/plain.yaml":       h.application("plain", "path: vendor/plain"),
		"argocd/web.yaml":         h.application("web", "path: web"),
		"shop/kustomization.yaml": "resources: [../vendor/base, own.yaml]\n",
		"shop/own.yaml":           portMap("own", `"1"`),
		"web/settings.yaml":       portMap("web", `"1"`),
	}), vendor
}

func TestASubmoduleIsFetchedOnlyWhereItIsRead(t *testing.T) {
	t.Parallel()
	h := newGitHost(t)
	base, _ := withVendor(h)
	wantOutcome(t, h.review(base, files{"web/settings.yaml": portMap("web", `"2"`)}),
		"pass, modified web, web/settings.yaml checked")
	wantOutcome(t, h.review(base, files{"themes/book": "@" + strings.Repeat("2", 40)}), "pass, themes/book unrelated")
	if got := h.downloads(); got != "" {
		t.Errorf("reviews that reach no submodule fetched %s", got)
	}
	offline := func(options *analysis.Options) { options.Sources.Offline = true }
	edit := files{"shop/own.yaml": portMap("own", `"2"`)}
	wantOutcome(t, h.review(base, edit, offline), "pass, modified own, shop skipped, shop/own.yaml partial",
		"the submodule `vendor` cannot be read", "--mirror")
	wantOutcome(t, h.review(base, edit), "pass, modified own, shop/own.yaml checked")
	wantOutcome(t, h.review(base, edit, offline), "pass, modified own, shop/own.yaml checked")

	rendering, err := analysis.Render(t.Context(), h.tree(h.open(h.dir("gitops")), base), h.options())
	must(t, err)
	var units []string
	for _, u := range rendering.Units {
		units = append(units, fmt.Sprint(filepath.Base(u.ID), len(u.Objects)))
	}
	if got := strings.Join(units, " ") + ", " + h.downloads(); got != "plain1 shop2 web1 argocd3, vendor" {
		t.Errorf("the units with their counts of objects, and the downloads, are %s", got)
	}
}

func TestASubmoduleThatNoUnitIsSeenToRead(t *testing.T) {
	t.Parallel()
	h := newGitHost(t)
	base := h.commit("gitops", "", files{
		".gitmodules": gitmodules("app/lib", "../lib.git", "theme", "../theme.git"),
		"app/lib":     "@" + unpushed, "theme": "@" + unpushed,
		"argocd/all.yaml": h.application("all", "path: app, plugin: {name: cat}"),
		"app/in.txt":      portMap("all", `"1"`),
	})
	moved := "@" + strings.Repeat("2", 40)
	wantOutcome(t, h.review(base, files{"app/lib": moved, "theme": moved}),
		"pass, all skipped, app/lib unchecked, theme unrelated", "Application `all`, which did not, could")

	withPlugin := func(o *analysis.Options) {
		o.Sources.Offline, o.Plugins = true, []config.Plugin{{Name: "cat", Command: []string{"cat", "in.txt"}}}
	}
	edit := files{"app/in.txt": portMap("all", `"2"`)}
	wantOutcome(t, h.review(base, edit, withPlugin), "pass, all skipped, app/in.txt unchecked", "submodule `app/lib`")
	wantOutcome(t, h.review(h.commit("gitops", base, files{"app/lib": ""}), edit, withPlugin),
		"pass, modified all, app/in.txt checked")
}

func TestAMovedSubmoduleIsAChange(t *testing.T) {
	t.Parallel()
	h := newGitHost(t)
	base, vendor := withVendor(h)
	moved := func(edits files) files { return files{"vendor": "@" + h.commit("vendor", vendor, edits)} }

	result := h.review(base, moved(files{"base/settings.yaml": portMap("shared", `"2"`), "examples/new.yaml": "a: ["}))
	wantOutcome(t, result, "pass, modified shared, vendor checked")
	if len(result.Units) != 1 {
		t.Errorf("it reaches %+v, and only shop reads what differs", result.Units)
	}
	wantOutcome(t, h.review(base, moved(files{"README.md": "Bases"})), "pass, vendor checked")
	wantOutcome(t, h.review(base, moved(files{"base/settings.yaml": ""})),
		"fail, shop failed, vendor partial, render-failed at vendor:1", "`vendor` had at `base/settings.yaml")
	wantOutcome(t, h.review(base, files{"vendor": "@" + unpushed}),
		"fail, plain failed, shop failed, vendor unchecked, render-failed at vendor:1", "Push the commit")

	const canary = "Xk29fLq0Zr81mWv3"
	result = h.review(base, moved(files{
		"base/settings.yaml":  portMap("shared", "8080"),
		"plain/settings.yaml": portMap("plain", "80") + "  copy: " + canary + "\n",
		"unused/secret.yaml":  "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {key: " + canary + "}\n",
	}))
	wantOutcome(t, result,
		"fail, modified plain, modified shared, vendor checked, schema-invalid at vendor:1, schema-invalid at vendor:1",
		"in the submodule `vendor`, at `base/settings.yaml:6`", "at `plain/settings.yaml:6`")
	if shown := inEveryFormat(t, result); strings.Contains(shown, canary) || result.Findings[0].Fix != nil {
		t.Errorf("a secret of the submodule is shown, or a fix edits it:\n%s", shown)
	}
	forged := report.Finding{Fix: &report.Fix{Edits: []report.Edit{
		{Path: "vendor/base/settings.yaml", StartLine: 6, EndLine: 6, Text: "  port: a\n"},
	}}}
	written, _, err := analysis.ApplyFixes(h.tree(h.open(h.dir("gitops")), base), []report.Finding{forged})
	if err != nil || len(written) > 0 {
		t.Errorf("fixes write %q: %v", written, err)
	}
}

func TestSubmodulesThatAreAddedRemovedOrReaddressed(t *testing.T) {
	t.Parallel()
	h := newGitHost(t)
	base, vendor := withVendor(h)
	h.commit("fork", "", sharedBase)
	h.commit("other", "", files{"README.md": "Other"})
	at := func(address string) files {
		return files{".gitmodules": gitmodules("vendor", address, "themes/book", "../theme.git")}
	}
	wantOutcome(t, h.review(base, at(h.address("fork"))), "pass, .gitmodules checked")
	wantOutcome(t, h.review(base, at("../other.git")),
		"fail, plain failed, shop failed, .gitmodules unchecked, render-failed at .gitmodules:3")
	wantOutcome(t, h.review(base, at(`"../vendor.git`)),
		"fail, plain failed, shop failed, .gitmodules unchecked, render-failed at .gitmodules:3", "is not valid")
	wantOutcome(t, h.review(base, at("file://"+h.dir("vendor"))),
		"fail, plain skipped, shop skipped, .gitmodules unchecked, not-checked at .gitmodules:3", "is not followed")

	removal := files{"vendor": "", ".gitmodules": gitmodules("themes/book", "../theme.git"), "argocd/plain.yaml": ""}
	wantOutcome(t, h.review(base, removal), "fail, removed plain, removed plain, shop failed, .gitmodules partial, "+
		"argocd/plain.yaml checked, vendor partial, render-failed at vendor:1")
	removal["shop/kustomization.yaml"] = "resources: [own.yaml]\n"
	wantOutcome(t, h.review(h.commit("gitops", base, removal), files{
		"vendor": "@" + vendor, ".gitmodules": at("../vendor.git")[".gitmodules"],
		"shop/kustomization.yaml": "resources: [own.yaml, ../vendor/base]\n",
	}), "pass, added shared, .gitmodules checked, shop/kustomization.yaml checked, vendor checked")
}

func TestChartsAndValuesInNestedSubmodules(t *testing.T) {
	t.Parallel()
	h := newGitHost(t)
	chart := func(name string) files {
		return files{
			"Chart.yaml":              "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n",
			"values.yaml":             "port: 1\n",
			"templates/settings.yaml": portMap(name, "{{ .Values.port | quote }}"),
		}
	}
	library, side := h.commit("library", "", chart("library")), h.commit("side", "", chart("side"))
	platform := h.commit("platform", "", files{
		".gitmodules": gitmodules("deps/library", "../library.git"), "deps/library": "@" + library,
		"prod.yaml": "-> envs/prod.yaml", "envs/prod.yaml": "port: 2\n",
	})
	own := files{
		".gitmodules": gitmodules("platform", "../platform.git", "shop/charts/side", "../side.git"),
		"platform":    "@" + platform, "shop/charts/side": "@" + side,
		"argocd/shop.yaml": h.application("shop", "path: shop, helm: {valueFiles: [/platform/prod.yaml]}"),
	}
	for name, text := range chart("shop") {
		own["shop/"+name] = text
	}
	own["shop/Chart.yaml"] += "dependencies:\n" +
		"  - {name: library, version: 1.0.0, repository: file://../platform/deps/library}\n"
	base := h.commit("gitops", "", own)

	workers, err := analysis.NewWorkers(analysis.WorkerOptions{Count: 1})
	must(t, err)
	defer workers.Close()
	// The worker's attempt is given up while it waits, and made again.
	h.delay = 200 * time.Millisecond
	wantOutcome(t, h.review(base, files{
		"shop/charts/side": "@" + h.commit("side", side, files{"values.yaml": "port: 3\n"}),
		"platform": "@" + h.commit("platform", platform, files{
			"deps/library":   "@" + h.commit("library", library, files{"values.yaml": "port: 3\n"}),
			"envs/prod.yaml": "port: 3\n",
		}),
	}, func(options *analysis.Options) { options.Workers = workers }),
		"pass, modified library, modified shop, modified side, platform checked, shop/charts/side checked")

	// Another repository's submodules are relative to its own address.
	cart := h.application("cart", "path: deps/library, targetRevision: "+platform)
	wantOutcome(t, h.review(base, files{"argocd/cart.yaml": strings.Replace(cart, "gitops", "platform", 1)}),
		"pass, added library, added cart, argocd/cart.yaml checked")
	overlay := "resources:\n  - " + h.address("platform") + "//deps/library/templates?submodules=false&ref=" + platform
	wantOutcome(t, h.review(base, files{"cart/kustomization.yaml": overlay}),
		"fail, cart failed, cart/kustomization.yaml partial, render-failed at cart/kustomization.yaml:2",
		"does not exist")
}

func TestFluxReadsSubmodulesOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	h := newGitHost(t)
	source := func(more string) string {
		return "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n" +
			"metadata: {name: own, namespace: flux}\n" +
			"spec:\n  interval: 1m\n  url: " + h.address("gitops") + "\n  ref: {branch: b0}\n" + more
	}
	vendor := h.commit("vendor", "", sharedBase)
	base := h.commit("gitops", "", files{
		".gitmodules": gitmodules("vendor", "../vendor.git"), "vendor": "@" + vendor,
		"flux/source.yaml": source("  recurseSubmodules: true\n"),
		"flux/shop.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n" +
			"metadata: {name: shop, namespace: flux}\nspec: {interval: 1m, prune: true, targetNamespace: default, " +
			"path: vendor/base, sourceRef: {kind: GitRepository, name: own}}\n",
	})
	moved := h.commit("vendor", vendor, files{"base/settings.yaml": portMap("shared", `"2"`)})
	wantOutcome(t, h.review(base, files{"vendor": "@" + moved}), "pass, modified shared, vendor checked")
	wantOutcome(t, h.review(base, files{"flux/source.yaml": source("")}),
		"fail, modified own, shop failed, flux/source.yaml partial, render-failed at flux/source.yaml:8",
		"Flux leaves the submodule `vendor` empty")
}

type lending config.Credential

func (l lending) Lend(context.Context, string) (analysis.LentBase, error) {
	return analysis.LentBase{ID: 1, Login: config.Credential(l)}, nil
}

func TestSubmodulesHaveTheCredentialsAndGuardsOfOtherSources(t *testing.T) {
	t.Parallel()
	h := newGitHost(t)
	vendor := h.commit("private", "", sharedBase)
	base := h.commit("gitops", "", files{
		".gitmodules": gitmodules("vendor", "../private.git"), "vendor": "@" + vendor,
		"argocd/plain.yaml": h.application("plain", "path: vendor/plain"),
	})
	moved := files{"vendor": "@" + h.commit("private", vendor, files{"plain/settings.yaml": portMap("plain", `"2"`)})}
	login := config.Credential{
		URL: h.address("private"), Username: "a", Password: "hunter2", Repositories: []string{"**"},
	}
	const seen = "pass, modified plain, vendor checked"
	const unseen = "fail, plain skipped, vendor unchecked, not-checked at vendor:1"

	wantOutcome(t, h.review(base, moved, func(o *analysis.Options) { o.Sources.Guard = true }), unseen, "allowHosts")
	wantOutcome(t, h.review(base, moved, func(o *analysis.Options) {
		o.Sources = config.Sources{Offline: true, Mirrors: []config.Mirror{{URL: h.URL, Place: h.root}}}
	}), seen)
	if got := h.downloads(); got != "" {
		t.Errorf("a guarded and an offline review fetched %s", got)
	}
	wantOutcome(t, h.review(base, moved, func(o *analysis.Options) {
		o.Repository, o.Sources.Credentials = "host/acme/gitops", []config.Credential{login}
	}), seen)
	wantOutcome(t, h.review(base, moved, func(o *analysis.Options) { o.Forge, o.Bases = h.URL, lending(login) }), seen)
	// What the others left in the cache is not for this one.
	wantOutcome(t, h.review(base, moved), unseen, "credential")
}

func TestTheUsersOwnCopyOfASubmoduleNeedsNoNetwork(t *testing.T) {
	t.Parallel()
	h := newGitHost(t)
	base, _ := withVendor(h)
	work := t.TempDir()
	gitIn(t, work, "", "clone", "--quiet", "--branch=b0", h.address("gitops"), ".")
	gitIn(t, work, "", "submodule", "update", "--quiet", "--init", "vendor")
	before := t.TempDir()
	must(t, os.CopyFS(before, os.DirFS(work)))
	files{"base/settings.yaml": portMap("shared", `"2"`)}.write(t, filepath.Join(work, "vendor"))
	gitIn(t, filepath.Join(work, "vendor"), "", "commit", "--quiet", "--all", "--message=Edit")
	h.downloads()

	repo := h.open(work)
	review := func() *report.Report {
		head, err := analysis.WorkingTree(t.Context(), repo)
		must(t, err)
		result, err := analysis.Review(t.Context(), h.tree(repo, base), head, h.options())
		must(t, err)
		return result
	}
	wantOutcome(t, review(), "pass, modified shared, vendor checked", "Push that commit")

	old, err := analysis.Folder(before)
	must(t, err)
	edited, err := analysis.Folder(work)
	must(t, err)
	result, err := analysis.Review(t.Context(), old, edited, h.options())
	must(t, err)
	wantOutcome(t, result, "pass, modified shared, vendor checked")
	if got := h.downloads(); got != "" {
		t.Errorf("it fetched %s", got)
	}

	// The copy does not vouch for a new address.
	h.commit("other", "", files{"README.md": "Other"})
	files{".gitmodules": gitmodules("vendor", "../other.git", "themes/book", "../theme.git")}.write(t, work)
	if result := review(); result.Verdict != report.Fail || h.downloads() != "other" {
		t.Errorf("the verdict on an address that lacks the commit is %s", result.Verdict)
	}
}

func TestASubmoduleThatTheTargetMoved(t *testing.T) {
	t.Parallel()
	h := newGitHost(t)
	base, vendor := withVendor(h)
	target := h.commit("gitops", base, files{"vendor": "@" + h.commit("vendor", vendor, files{"examples": ""})})
	onTarget := func(options *analysis.Options) { options.Target = h.tree(h.open(h.dir("gitops")), target) }
	patched := files{
		"shop/kustomization.yaml": "resources: [../vendor/base, own.yaml]\npatches:\n  - path: patch.yaml\n",
		"shop/patch.yaml":         portMap("shared", `"5"`),
	}
	wantOutcome(t, h.review(base, patched, onTarget),
		"pass, modified shared, shop/kustomization.yaml checked, shop/patch.yaml checked")

	renamed := h.commit("vendor", vendor, files{"base/settings.yaml": portMap("renamed", `"1"`)})
	target = h.commit("gitops", base, files{"vendor": "@" + renamed})
	if result := h.review(base, patched, onTarget); result.Verdict != report.Fail || !result.Findings[0].OfMerge {
		t.Errorf("a patch of what the target's submodule lacks gives %s: %+v", result.Verdict, result.Findings)
	}
	another := files{"vendor": "@" + h.commit("vendor", vendor, files{"README.md": "Bases"})}
	wantOutcome(t, h.review(base, another, onTarget), "pass, vendor checked", "conflicts with the target")
}
