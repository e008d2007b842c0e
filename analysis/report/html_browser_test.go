package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/deploy/testprogram/chromiumtest"
)

func TestThePageInChromium(t *testing.T) {
	b := startBrowser(t)
	for name, check := range map[string]func(*browser){
		"shows every part":      checkParts,
		"filters":               checkFilter,
		"follows the keyboard":  checkKeyboard,
		"follows links":         checkLinks,
		"is light and dark":     checkThemes,
		"fits a phone":          checkNarrow,
		"keeps text as text":    checkText,
		"enforces its policy":   checkPolicy,
		"holds 2,000 objects":   checkLarge,
		"works with no changes": checkEmpty,
	} {
		t.Run(name, func(t *testing.T) {
			b.TB = t
			check(b)
			if len(b.ConsoleErrors) > 0 {
				t.Errorf("the console shows %s", b.ConsoleErrors)
			}
		})
	}
}

func checkParts(b *browser) {
	b.show(shopReport(), HTMLPolicy, "")
	b.wantVisible("h1", "fail leadline: 1 error, 1 warning")
	b.wantVisible(".finding h3 .badge", "error", "warning")
	b.wantVisible(".finding td", "pullPolicy: always", "pullPolicy: always", "pullPolicy: Always")
	b.wantVisible("figcaption", "values.yaml:5", "values.yaml:5", "apps/shop/login.yaml:1 (removed)")
	b.wantVisible("#not-checked li", "Skipped prod/vault: it needs a plugin", "No schema was found for Widget.",
		"Not compared, being different on every render: 2 fields.", "One file is too large.")
	b.wantVisible("#versions li", "image registry.example.com/shop: 1.4.2 → 1.5.0, in prod/shop")
	b.wantVisible("#silenced li", "removed-api in old.yaml: It is gone. Reason: kept for the archive")
	b.wantVisible("#changes .name",
		"prod", "prod/shop", "Deployment/shop", "Secret/login", "staging", "staging/mail", "ConfigMap/relay")
	b.wantVisible(".object mark", "1.4.2", "1.5.0", "IfNotPresent", "always")
	b.wantVisible(".object pre", "kind: Secret\n", "kind: ConfigMap\n")
	b.want(`(([old, now]) => old.top == now.top && old.right < now.left)(
		[...document.querySelectorAll(".object mark")].map(e => e.getBoundingClientRect()))`, "true")
}

func checkFilter(b *browser) {
	b.show(shopReport(), HTMLPolicy, "")
	for words, want := range map[string][]string{
		"staging":       {"staging", "staging/mail", "ConfigMap/relay"},
		"prod SECRET":   {"prod", "prod/shop", "Secret/login"},
		"shop:1.5.0":    {"prod", "prod/shop", "Deployment/shop"},
		"staging login": nil,
	} {
		b.press(strings.Split("/"+words, "")...)
		b.wantVisible("#changes .name", want...)
		b.wantVisible("#shown", fmt.Sprintf("%d of 3 shown", len(want)/3))
		b.press("Escape")
		b.wantVisible(".object .name", "Deployment/shop", "Secret/login", "ConfigMap/relay")
	}
}

func checkKeyboard(b *browser) {
	b.show(shopReport(), HTMLPolicy, "")
	b.press("j")
	b.want("document.activeElement.id", "finding-1b1b1b1b")
	b.press("j", "j", "j", "j")
	b.wantVisible(":focus .name", "Deployment/shop")
	b.press("Enter")
	b.wantVisible(".object mark")
	b.press("k", "Enter", "j")
	b.wantVisible(":focus .name", "staging")
	b.press("/", "Tab", "Enter")
	b.wantVisible(".object mark", "1.4.2", "1.5.0", "IfNotPresent", "always")
	b.press("Tab", "Enter")
	b.wantVisible(".object[open]")
}

func checkLinks(b *browser) {
	b.show(shopReport(), HTMLPolicy, "#object-3")
	b.wantVisible(":focus .name", "ConfigMap/relay")
	b.press(strings.Split("/staging", "")...)
	b.Eval(`document.querySelector(".finding dd a").focus()`)
	b.press("Enter")
	b.wantVisible(":focus .name", "Deployment/shop")
}

// faintText lists the texts whose contrast is below the 4.5 that WCAG asks for.
const faintText = `(() => {
	const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3).map(c => c / 255)
		.map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0) + 0.05;
	const behind = e => (colour => colour == "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : colour)(
		getComputedStyle(e).backgroundColor);
	return [...document.querySelectorAll("body *")].filter(e => {
		const ratio = luminance(getComputedStyle(e).color) / luminance(behind(e));
		return Math.max(ratio, 1 / ratio) < 4.5;
	}).map(e => e.textContent);
})()`

func checkThemes(b *browser) {
	b.show(shopReport(), HTMLPolicy, "")
	for scheme, background := range map[string]string{"light": "rgb(255, 255, 255)", "dark": "rgb(17, 22, 28)"} {
		features := []chromiumtest.Params{{"name": "prefers-color-scheme", "value": scheme}}
		b.Call("Emulation.setEmulatedMedia", chromiumtest.Params{"features": features})
		b.awaitFrame()
		b.want("getComputedStyle(document.body).backgroundColor", background)
		b.want(faintText, "")
	}
}

func checkNarrow(b *browser) {
	b.Call("Emulation.setDeviceMetricsOverride",
		chromiumtest.Params{"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": false})
	defer b.Call("Emulation.clearDeviceMetricsOverride", chromiumtest.Params{})
	b.show(reportQuoting(func() string { return strings.Repeat("wide", 50) }), HTMLPolicy, "")
	b.want("document.documentElement.scrollWidth <= innerWidth", "true")
}

func checkText(b *browser) {
	const markup = `"'></code></pre></details></title><b id="x">&amp;<script>1</script><!--`
	const elements = `[...document.querySelectorAll("*")].map(e => e.tagName + e.getAttributeNames())`
	b.show(reportQuoting(func() string { return "plain" }), HTMLPolicy, "")
	plain := b.Eval(elements)
	b.show(reportQuoting(func() string { return markup + "\u202e" }), HTMLPolicy, "")
	b.want(elements, plain)
	b.wantVisible(".finding > .lines", markup+"\ufffd", markup+"\ufffd")
}

// A saved page has no header, and must hold to the policy by itself.
func checkPolicy(b *browser) {
	for _, header := range []string{HTMLPolicy, ""} {
		b.show(shopReport(), header, "")
		b.wantVisible("#expand", "Expand all")
		b.Eval(`document.body.append(
			Object.assign(document.createElement("script"), {text: "document.title = 'ran'"}))`)
		b.want("document.title", "leadline: 1 error, 1 warning")
		b.want(`fetch(location.href).then(() => "fetched", () => "refused")`, "refused")
		b.awaitFrame()
		if len(b.ConsoleErrors) == 0 {
			b.Error("the console shows no refusal")
		}
		b.ConsoleErrors = nil
	}
}

func checkLarge(b *browser) {
	b.show(largeReport(), HTMLPolicy, "")
	b.want(`document.querySelectorAll(".object").length`, "2000")
	b.press(strings.Split("/shop-1999", "")...)
	b.wantVisible(".object mark")
	b.press("Enter", "j", "j", "Enter")
	b.wantVisible("#changes .name", "cluster-3", "unit-199", "Deployment/shop-1999")
	b.wantVisible(".object mark", "1.4.2", "1.5.0", "IfNotPresent", "always")
}

func checkEmpty(b *browser) {
	b.show(&Report{Verdict: Pass}, HTMLPolicy, "")
	b.press("/", "j", "k")
	b.wantVisible("h1, h2", "pass leadline: no findings")
}

func BenchmarkLargePageInChromium(t *testing.B) {
	b, r := startBrowser(t), largeReport()
	run := func(name string, step func()) {
		t.Run(name, func(t *testing.B) {
			b.TB = t
			b.show(r, HTMLPolicy, "")
			for t.Loop() {
				step()
				b.awaitFrame()
			}
		})
	}
	run("write and load", func() { b.show(r, HTMLPolicy, "") })
	run("filter and clear", func() {
		b.press("/", "7")
		b.awaitFrame()
		b.press("Escape")
	})
	run("expand and collapse", func() {
		b.press("/", "Tab", "Enter")
		b.awaitFrame()
		b.press("Tab", "Enter")
	})
}
