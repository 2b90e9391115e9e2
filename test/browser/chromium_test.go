package browser

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/testenv"
)

// One Chromium serves the whole package. Each tab has cookies of its own.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func TestMain(m *testing.M) {
	testenv.Main(m)
	if chromium.stop != nil {
		chromium.stop()
	}
}

// requireChromium skips the test if Chromium is not installed.
func requireChromium(t *testing.T) context.Context {
	t.Helper()
	path := testenv.Program(t, "chromium")
	chromium.once.Do(func() {
		options := append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(path),
			chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true),
			chromedp.Flag("disable-component-update", true),
			chromedp.Flag("hide-scrollbars", true),
			// Keeps the simulator's frames in the page's process, where the tests can reach into them.
			chromedp.Flag("disable-site-isolation-trials", true),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it does not start as root otherwise
		)
		allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, stopBrowser := chromedp.NewContext(allocator)
		chromium.ctx, chromium.err = ctx, chromedp.Do(ctx) //nolint:fatcontext // It is made once.
		chromium.stop = func() {
			stopBrowser()
			stopAllocator()
		}
	})
	require.NoError(t, chromium.err)
	return chromium.ctx
}
