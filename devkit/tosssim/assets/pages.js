// The behaviour of the simulator's own pages: the widgets, the payment window and the dashboard.
"use strict";

const framed = window.parent !== window;
const tellShop = (message) => window.parent.postMessage(message, "*");
const showProblem = (text) => (document.querySelector(".problem").textContent = text);

// Calls the simulator once at a time, so that a double click does one thing.
let busy = false;
async function call(method, path, body, then) {
  if (busy) return;
  busy = true;
  try {
    const response = await fetch(path, { method, body });
    const answer = await response.json();
    if (!response.ok) throw new Error(`${answer.code}: ${answer.message}`);
    then(answer);
  } catch (error) {
    busy = false;
    showProblem(error.message);
  }
}
addEventListener("pageshow", () => (busy = false));

const widget = document.querySelector("[data-widget]");
if (widget) {
  const report = () => tellShop({ fields: Object.fromEntries(new FormData(widget)), height: document.body.offsetHeight });
  widget.addEventListener("change", report);
  new ResizeObserver(report).observe(document.body);
  report();
}

const sheet = document.querySelector("[data-window]");
if (sheet) {
  const choose = (action) => {
    if (framed && action === "cancel") return tellShop({ canceled: true });
    const fields = new FormData(sheet);
    const choice = { action, method: fields.get("method"), code: fields.get("code"), afterCharge: fields.has("afterCharge") };
    call("POST", sheet.dataset.window, JSON.stringify(choice), ({ redirect }) =>
      framed ? tellShop({ redirect }) : location.replace(redirect),
    );
  };
  sheet.addEventListener("submit", (event) => {
    event.preventDefault();
    // Enter in the code field would otherwise press the form's first button, which is "pay".
    choose(document.activeElement.name === "code" && event.submitter.value === "pay" ? "error" : event.submitter.value);
  });
  addEventListener("keydown", (event) => event.key === "Escape" && choose("cancel"));
  document.body.classList.toggle("framed", framed);
}

const reload = () => location.reload();
for (const button of document.querySelectorAll("[data-call]")) {
  button.addEventListener("click", () => call(...button.dataset.call.split(" "), button.dataset.body, reload));
}
for (const form of document.querySelectorAll("[data-refund]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const typed = form.elements.amount.value.trim();
    const amount = Number(typed.replace(/[\s,원₩]/g, ""));
    if (typed !== "" && !(Number.isSafeInteger(amount) && amount > 0)) {
      return showProblem(document.documentElement.lang === "ko" ? "환불 금액을 원 단위로 입력해 주세요." : "Enter the refund in whole won.");
    }
    call("POST", "/sim/refund", JSON.stringify({ paymentKey: form.dataset.refund, amount }), reload);
  });
}
