package bot

import (
	"fmt"
	"path"
	"testing"

	"github.com/leadline-bot/leadline/deploy/testprogram/chromiumtest"
	"github.com/leadline-bot/leadline/deploy/testprogram/giteatest"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestInChromiumOnlyAReaderSeesAPrivateReport(t *testing.T) {
	t.Parallel()
	browser := chromiumtest.Start(t)
	b := newBot(t, forgetest.Start(t, forgetest.Gitea))
	b.linked, b.signIn, b.publicHost = true, true, chromiumtest.OtherHost
	b.start()
	repo := b.NewRepo(fleet)
	repo.SetVisibility(forgetest.Private)
	link := b.await(repo.Open(change{Files: brokenShop}), vcs.StateFailure).URL

	open := func() { browser.Follow(fmt.Sprintf("location.assign(%q)", link)) }
	signIn := func(user forgetest.User) {
		browser.Call("Network.clearBrowserCookies", chromiumtest.Params{})
		open()
		wantText(t, browser.Eval("location.href"), b.URL+"/user/login")
		browser.Follow(fmt.Sprintf(`const form = document.querySelector("#password").form
			form.user_name.value = %q; form.password.value = %q; form.requestSubmit()`, user, giteatest.Password))
		browser.Follow(`document.querySelector("#authorize-app").click()`)
	}
	wantPage := func(parts ...string) (page string) {
		t.Helper()
		page = browser.Eval("document.documentElement.outerHTML")
		wantText(t, browser.Eval("location.href")+"\n"+page, append(parts, link)...)
		return page
	}
	const refusal = "may not read this repository"

	signIn(forgetest.Outsider)
	wantNoText(t, wantPage(refusal), "schema-invalid", path.Base(repo.Path))

	signIn(forgetest.Reader)
	wantPage("schema-invalid", "imagePullPolicy")
	if cookies := browser.Eval("document.cookie"); cookies != "" {
		t.Errorf("a script can read %s", cookies)
	}

	// The first visit comes with the session, and the second signs in anew.
	repo.TakeCodeFrom(forgetest.Reader)
	for range 2 {
		open()
		wantNoText(t, wantPage(refusal), "schema-invalid", path.Base(repo.Path))
	}
}
