// Package browser tests the checkout page, the demo shop and the console in Chromium, on built binaries.
//
// With HANBEON_SCREENSHOTS naming a folder, every page is also saved there at phone and desktop width.
package browser
