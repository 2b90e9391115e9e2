package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// device is a kind of browser.
type device struct {
	name          string
	width, height int64
	userAgent     string
}

var (
	desktop = device{"desktop", 1360, 860, "Mozilla/5.0 (X11; Linux x86_64)"}
	phone   = device{"phone", 375, 740, "Mozilla/5.0 (iPhone) Mobile"}
)

// tab is a browser of its own as far as a page can tell. Its test fails if a page throws an
// exception or breaks its Content-Security-Policy.
type tab struct {
	t      *testing.T
	ctx    context.Context
	device device
}

func newTab(t *testing.T, d device, language string) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(requireChromium(t), chromedp.WithNewBrowserContext())
	messages := chromedp.Console(ctx)
	complaints := make(chan []string, 1)
	go func() {
		var seen []string
		for message, err := range messages {
			if err != nil {
				break
			}
			if message.IsException() || strings.Contains(message.Text, "Content Security Policy") {
				seen = append(seen, message.Text)
			}
		}
		complaints <- seen
	}()
	t.Cleanup(func() {
		closeTab()
		assert.Empty(t, <-complaints)
	})

	b := &tab{t: t, ctx: ctx, device: d}
	_, err := chromedp.Call(ctx, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: d.userAgent, AcceptLanguage: language})
	require.NoError(t, err)
	b.do(chromedp.EmulateViewport(d.width, d.height))
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, harness.Patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) open(url string) {
	b.t.Helper()
	b.navigating(func() { b.await("(location.assign(%q), true)", url) })
}

func (b *tab) reload() {
	b.t.Helper()
	b.navigating(func() { b.await("(location.reload(), true)") })
}

// navigating runs act and waits until it has led to another document.
func (b *tab) navigating(act func()) {
	b.t.Helper()
	b.await("window.left = true")
	act()
	b.await("!window.left")
}

// eventually polls until try succeeds. Errors are expected, because a page may be navigating.
func (b *tab) eventually(what string, try func(context.Context) (bool, error)) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, harness.Patience)
	defer cancel()
	for {
		done, err := try(ctx)
		if done && err == nil {
			return
		}
		select {
		case <-time.After(harness.Poll):
		case <-ctx.Done():
			shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.href + '\\n' + document.body.innerText"))
			require.FailNow(b.t, "timed out", "waiting for %s (last error: %v) on %s", what, err, shown)
		}
	}
}

func whenLoaded(format string, args ...any) string {
	return "document.readyState === 'complete' && Boolean(" + fmt.Sprintf(format, args...) + ")"
}

// await waits until a JavaScript expression is true on a loaded page.
func (b *tab) await(format string, args ...any) {
	b.t.Helper()
	script := whenLoaded(format, args...)
	b.eventually(script, func(ctx context.Context) (bool, error) { return chromedp.Run(ctx, chromedp.Evaluate[bool](script)) })
}

func (b *tab) evaluate[T any](format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return value
}

func (b *tab) see(selector string) {
	b.t.Helper()
	b.await("document.querySelector(%q)?.checkVisibility()", selector)
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	b.see(selector)
	return b.evaluate[string]("document.querySelector(%q).innerText", selector)
}

func (b *tab) value(selector string) string {
	b.t.Helper()
	return b.evaluate[string]("document.querySelector(%q).value", selector)
}

func (b *tab) count(selector string) int {
	b.t.Helper()
	return b.evaluate[int]("document.querySelectorAll(%q).length", selector)
}

func (b *tab) url() string {
	b.t.Helper()
	return b.evaluate[string]("location.href")
}

// click presses an element once it is enabled and nothing covers it.
func (b *tab) click(selector string) {
	b.t.Helper()
	b.await(`(element => {
		if (!element || element.disabled) return false;
		element.scrollIntoView({block: "center", inline: "center"});
		const box = element.getClientRects()[0];
		if (!box || !element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))) return false;
		element.click();
		return true;
	})(document.querySelector(%q))`, selector)
}

// follow is click for a link or a form's button. It returns on the next page.
func (b *tab) follow(selector string) {
	b.t.Helper()
	b.navigating(func() { b.click(selector) })
}

func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.see(selector)
	b.await(`(field => (field.value = %q, field.dispatchEvent(new Event("input", {bubbles: true}))))(document.querySelector(%q))`, text, selector)
}

// clickAtToss presses a control of the simulator, be it in a frame or on a page of its own.
func (b *tab) clickAtToss(path, testID string) {
	b.t.Helper()
	script := whenLoaded(`(document.querySelector('[data-testid=%q]').click(), true)`, testID)
	b.eventually(testID+" in "+path, func(ctx context.Context) (bool, error) {
		frames, err := chromedp.Call(ctx, page.GetFrameTree, struct{}{})
		if err != nil {
			return false, err
		}
		for _, tree := range append(frames.FrameTree.ChildFrames, frames.FrameTree) {
			if !strings.Contains(tree.Frame.URL, path) {
				continue
			}
			world, err := chromedp.Call(ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: tree.Frame.ID})
			if err != nil {
				return false, err
			}
			return chromedp.Run(ctx, chromedp.Evaluate[bool](script, func(p *runtime.EvaluateParams) { p.ContextID = world.ExecutionContextID }))
		}
		return false, nil
	})
}

// inspect checks that the page fits a phone and a desktop without scrolling sideways.
func (b *tab) inspect(name string) {
	b.t.Helper()
	for _, d := range []device{phone, desktop} {
		b.do(chromedp.EmulateViewport(d.width, d.height))
		b.await("innerWidth === %d", d.width)
		assert.LessOrEqual(b.t, b.evaluate[int64]("document.documentElement.scrollWidth"), d.width, "%s on a %s", name, d.name)
		if folder := os.Getenv("HANBEON_SCREENSHOTS"); folder != "" {
			b.do(chromedp.EmulateViewport(d.width, b.evaluate[int64]("document.documentElement.scrollHeight")))
			picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
			require.NoError(b.t, err)
			require.NoError(b.t, os.WriteFile(filepath.Join(folder, name+"-"+d.name+".png"), picture, 0o644))
		}
	}
	b.do(chromedp.EmulateViewport(b.device.width, b.device.height))
}
