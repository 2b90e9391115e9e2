package checkoutpage

import (
	"fmt"
	"net/url"
	"strings"
)

// paymentPolicy returns the Content-Security-Policy of the one page that loads the SDK. Only the
// SDK's own origin may add scripts.
func paymentPolicy(sdkURL string, extraSources []string) string {
	var sdkOrigin, styles string
	sources := extraSources
	if sdk, err := url.Parse(sdkURL); err == nil && sdk.Host != "" {
		sdkOrigin = sdk.Scheme + "://" + sdk.Host
		if strings.HasSuffix(sdk.Hostname(), ".tosspayments.com") {
			// Toss publishes no policy and changes its SDK in place. A blocked style would hide the
			// payment window, while an injected one cannot run code.
			styles = " 'unsafe-inline'"
			sources = append([]string{"https://*.tosspayments.com", "https://toss.im", "https://*.toss.im"}, sources...)
		}
	}
	return fmt.Sprintf("default-src 'none'; script-src 'self' %[1]s; style-src %[2]s%[3]s; img-src %[2]s data:; font-src %[2]s; "+
		"connect-src %[2]s; frame-src %[2]s; form-action %[2]s; base-uri 'none'; frame-ancestors 'none'",
		sdkOrigin, strings.Join(append([]string{"'self'", sdkOrigin}, sources...), " "), styles)
}
