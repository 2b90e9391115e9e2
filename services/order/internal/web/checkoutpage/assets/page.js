// Keeps a page in step with its order.
"use strict";

// The back button must not bring back the payment form of an order that has since been paid.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// Jitter keeps the buyers of one outage from all coming back at once.
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms * (0.75 + Math.random() / 2)));

async function reloadOnChange({ url, status, slowest }) {
  for (let wait = 700; ; wait = Math.min(wait * 1.3, Number(slowest))) {
    await pause(wait);
    try {
      const answer = await fetch(url);
      if (answer.status === 404 || (answer.ok && (await answer.text()) !== status)) return location.reload();
    } catch {
      // The phone is offline or the server is restarting: ask again.
    }
  }
}

// Reloading while the server is away would leave the browser's own error page, which never retries.
async function reloadOnceReachable() {
  for (;;) {
    await pause(2000);
    try {
      const answer = await fetch(document.querySelector("link[rel=icon]").href, { cache: "no-store" });
      if (answer.ok) return location.reload();
    } catch {
      // Still away.
    }
  }
}

const watch = document.getElementById("watch");
if (watch) reloadOnChange(watch.dataset);
if (document.getElementById("retry")) reloadOnceReachable();

document.getElementById("copy")?.addEventListener("click", async ({ target }) => {
  const number = document.getElementById("account-number");
  getSelection().selectAllChildren(number);
  await navigator.clipboard.writeText(number.textContent);
  target.textContent = target.dataset.done;
});
