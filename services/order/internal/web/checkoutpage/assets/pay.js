// Opens Toss's payment window. Toss then sends the browser to successUrl or failUrl.
"use strict";

(async () => {
  const setup = JSON.parse(document.getElementById("sdk-setup").textContent);
  const form = document.getElementById("payment");
  const button = document.getElementById("pay");
  const errorBox = document.getElementById("sdk-error");

  function showError(text) {
    errorBox.textContent = text;
    errorBox.hidden = false;
  }

  // Both return the function that requests the payment.
  async function mountWidget(toss, customer) {
    const widgets = toss.widgets(customer);
    await widgets.setAmount(setup.amount);
    await Promise.all([
      widgets.renderPaymentMethods({ selector: "#payment-methods", variantKey: "DEFAULT" }),
      widgets.renderAgreement({ selector: "#agreement", variantKey: "AGREEMENT" }),
    ]);
    return () => widgets.requestPayment({ ...setup.request, ...setup.options });
  }

  function mountWindow(toss, customer) {
    const payment = toss.payment(customer);
    return () => {
      const chosen = form.querySelector("input[name=method]:checked");
      const request = { ...setup.request, method: chosen.value, amount: setup.amount };
      const name = chosen.dataset.options;
      if (name in setup.options) request[name] = setup.options[name];
      return payment.requestPayment(request);
    };
  }

  let requestPayment;
  try {
    const customer = { customerKey: setup.customerKey ?? TossPayments.ANONYMOUS };
    requestPayment = await (setup.widget ? mountWidget : mountWindow)(TossPayments(setup.clientKey), customer);
  } catch (error) {
    showError(errorBox.dataset.unloaded + (error.code ? ` (${error.code})` : ""));
    return;
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    errorBox.hidden = true;
    try {
      await requestPayment();
    } catch (error) {
      if (error.code === "USER_CANCEL") {
        // On a PC, closing the window does not lead to failUrl by itself.
        const failURL = new URL(setup.request.failUrl);
        failURL.searchParams.set("code", error.code);
        location.replace(failURL);
        return;
      }
      showError(error.message);
    }
    button.disabled = false;
  });
  button.disabled = false;
})();
