// Dialogs and small comforts. Nothing that keeps money safe depends on this file.
"use strict";

document.addEventListener("click", async ({ target }) => {
  if (target.matches("[data-opens]")) target.nextElementSibling.showModal();
  if (target.matches("[data-closes]")) target.closest("dialog").close();
  if (target.matches("[data-copy]")) {
    getSelection().selectAllChildren(target.previousElementSibling);
    await navigator.clipboard.writeText(target.previousElementSibling.textContent);
    target.textContent = target.dataset.copy;
  }
});

// The server makes a second POST harmless. Holding it back keeps the first one's answer, which may
// carry a secret that is shown only once.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A preview stands for the form as it was.
document.getElementById("refund-form")?.addEventListener("input", () => {
  document.getElementById("preview")?.remove();
  document.getElementById("no-preview").hidden = false;
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.closest("input, select, dialog")) {
    event.preventDefault();
    document.getElementById("search")?.select();
  }
});

document.querySelector("dialog[data-refused]")?.showModal();
for (const current of document.querySelectorAll("[aria-current]")) {
  current.parentElement.scrollLeft = current.offsetLeft - current.parentElement.offsetWidth / 3;
}
if (document.querySelector("[data-reload]")) setTimeout(() => location.reload(), 1500);
