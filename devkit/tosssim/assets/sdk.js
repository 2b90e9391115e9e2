// A stand-in for Toss's browser SDK v2. It needs the simulator's origin in script-src,
// connect-src and frame-src, and nothing else: styles are set through the CSSOM.
(() => {
  "use strict";

  const origin = new URL(document.currentScript.src).origin;
  const ANONYMOUS = "@@ANONYMOUS";

  const failure = (code, message) => Object.assign(new Error(message), { code });
  function check(condition, code, message) {
    if (!condition) throw failure(code, message);
  }

  function checkCustomerKey(customerKey) {
    const valid = typeof customerKey === "string" && /^[A-Za-z0-9_=.@-]{2,50}$/.test(customerKey);
    check(valid, "INVALID_CUSTOMER_KEY", "customerKey takes 2 to 50 of A-Z a-z 0-9 - _ = . @");
  }

  function checkAmount(amount) {
    check(amount?.currency === "KRW", "INVALID_AMOUNT_CURRENCY", "amount.currency must be KRW");
    check(Number.isSafeInteger(amount.value), "INVALID_AMOUNT_VALUE", "amount.value must be a number of whole won");
    check(amount.value > 0, "BELOW_ZERO_AMOUNT", "amount.value must be above 0");
  }

  const pageURL = (path) => `${origin}${path}?lang=${encodeURIComponent(document.documentElement.lang)}`;

  // Adds one of the simulator's pages to parent, and passes on its messages until it is removed.
  function mount(parent, path, testID, style, onMessage) {
    const frame = Object.assign(document.createElement("iframe"), { src: pageURL(path), title: "Toss Payments simulator" });
    frame.dataset.testid = testID;
    Object.assign(frame.style, { display: "block", border: "0", width: "100%", colorScheme: "light" }, style);
    const listen = (event) => event.origin === origin && event.source === frame.contentWindow && onMessage(event.data, frame);
    addEventListener("message", listen);
    parent.append(frame);
    return () => {
      removeEventListener("message", listen);
      frame.remove();
    };
  }

  // Resolves once the widget has drawn itself. Its fields follow what the buyer picks.
  function mountWidget(selector, name) {
    const parent = document.querySelector(selector);
    check(parent, "INVALID_SELECTOR", `no element matches ${selector}`);
    return new Promise((resolve) => {
      const widget = { listeners: [] };
      widget.remove = mount(parent, `/widgets/${name}`, `toss-${name}`, { height: "1px" }, ({ fields, height }, frame) => {
        frame.style.height = `${height}px`;
        const changed = JSON.stringify(fields) !== JSON.stringify(widget.fields);
        widget.fields = fields;
        if (changed) widget.listeners.forEach((listener) => listener());
        resolve(widget);
      });
    });
  }

  async function openPayment(clientKey, request, method, amount) {
    check(request.orderName, "INVALID_REQUIRED_PARAM", "orderName is required");
    const phone = request.customerMobilePhone;
    check(phone == null || /^\d{8,15}$/.test(phone), "INVALID_PARAMETERS", "customerMobilePhone takes 8 to 15 digits");
    check((request.customerEmail ?? "").length <= 100, "INVALID_PARAMETERS", "customerEmail takes at most 100 characters");

    const cash = (method === "TRANSFER" ? request.transfer : request.virtualAccount) ?? {};
    const body = JSON.stringify({
      clientKey,
      method,
      amount: amount.value,
      orderId: request.orderId,
      orderName: request.orderName,
      customerName: request.customerName,
      taxFreeAmount: request.taxFreeAmount,
      escrow: cash.useEscrow,
      cashReceipt: cash.cashReceipt?.type === "미발행" ? undefined : cash.cashReceipt?.type,
      validHours: request.virtualAccount?.validHours,
      localDueDate: request.virtualAccount?.dueDate,
      window: { successUrl: request.successUrl, failUrl: request.failUrl, metadata: request.metadata },
    });
    const response = await fetch(`${origin}/sdk/payments`, { method: "POST", body }).catch(() => {
      throw failure("NETWORK_ERROR", "the simulator cannot be reached");
    });
    const answer = await response.json();
    check(response.ok, answer.code, answer.message);
    return answer.path;
  }

  // Like Toss's, the promise settles only if the buyer closes the window: otherwise the page is left.
  async function requestPayment(clientKey, request, method, amount) {
    const path = await openPayment(clientKey, request, method, amount);
    const target = request.windowTarget ?? (/Android|iPhone|iPad|Mobile/.test(navigator.userAgent) ? "self" : "iframe");
    return new Promise((_, reject) => {
      if (target === "self") return location.assign(pageURL(path));
      const overlay = { position: "fixed", inset: "0", height: "100%", zIndex: "2147483647" };
      const remove = mount(document.body, path, "toss-window", overlay, ({ redirect, canceled }) => {
        if (redirect) location.assign(redirect);
        if (canceled) {
          remove();
          reject(failure("USER_CANCEL", "the buyer closed the payment window"));
        }
      });
    });
  }

  function widgets(clientKey) {
    let amount, methods, agreement, popUp;
    const checkAmountSet = () => check(amount, "NOT_SETUP_AMOUNT", "call setAmount first");
    const handle = (widget, eventName, read, forget) => ({
      on: (name, listener) => name === eventName && widget.listeners.push(() => listener(read())),
      destroy: async () => {
        widget.remove();
        forget();
      },
    });

    return {
      async setAmount(value) {
        checkAmount(value);
        amount = { ...value };
      },
      async renderPaymentMethods({ selector }) {
        checkAmountSet();
        check(!methods, "PAYMENT_METHODS_WIDGET_ALREADY_RENDERED", "the payment methods are already on the page");
        const widget = (methods = await mountWidget(selector, "methods"));
        const selected = () => ({ code: widget.fields.method });
        return { ...handle(widget, "paymentMethodSelect", selected, () => (methods = null)), getSelectedPaymentMethod: async () => selected() };
      },
      async renderAgreement({ selector }) {
        check(!agreement, "AGREEMENT_WIDGET_ALREADY_RENDERED", "the agreement is already on the page");
        const widget = (agreement = await mountWidget(selector, "agreement"));
        const status = () => ({ agreedRequiredTerms: "agreed" in widget.fields });
        return handle(widget, "agreementStatusChange", status, () => (agreement = null));
      },
      // The simulator's window has its own choice of method, so the pop-up asks for the payment at once.
      async renderPaymentWindow() {
        checkAmountSet();
        popUp = { onCancel: [] };
        return {
          on(name, listener) {
            if (name === "paymentRequest") setTimeout(() => listener({ paymentMethod: { code: "CARD" } }));
            if (name === "cancel") popUp.onCancel.push(listener);
          },
          destroy: async () => (popUp = null),
        };
      },
      async requestPayment(request) {
        checkAmountSet();
        check(methods || popUp, "NOT_SELECTED_PAYMENT_METHOD", "render the payment methods first");
        check(!agreement || "agreed" in agreement.fields, "NEED_AGREEMENT_WITH_REQUIRED_TERMS", "the buyer has not agreed to the terms");
        check(!("amount" in request || "method" in request), "INVALID_PARAMETERS", "the widget takes no amount or method here");
        const deadline = request.virtualAccount?.validHours ?? request.virtualAccount?.dueDate;
        check(deadline == null, "INVALID_PARAMETERS", "the widget takes no deposit deadline");
        return requestPayment(clientKey, request, methods?.fields.method ?? "CARD", amount).catch((error) => {
          if (error.code === "USER_CANCEL") popUp?.onCancel.forEach((listener) => listener());
          throw error;
        });
      },
    };
  }

  function payment(clientKey) {
    return {
      async requestPayment(request) {
        checkAmount(request.amount);
        const offered = ["CARD", "TRANSFER", "VIRTUAL_ACCOUNT", "MOBILE_PHONE"].includes(request.method);
        check(offered, "NOT_SUPPORTED_METHOD", `the simulator does not offer the method ${request.method}`);
        return requestPayment(clientKey, request, request.card?.easyPay ? "EASY_PAY" : request.method, request.amount);
      },
    };
  }

  function TossPayments(clientKey) {
    const kind = /^(?:test|live)_(g?ck)_/.exec(clientKey)?.[1];
    check(kind, "INVALID_CLIENT_KEY", "the client key must start with test_ck_ or test_gck_");
    return {
      widgets({ customerKey }) {
        check(kind === "gck", "NOT_SUPPORTED_API_INDIVIDUAL_KEY", "widgets() needs a widget key (gck)");
        checkCustomerKey(customerKey);
        return widgets(clientKey);
      },
      payment({ customerKey }) {
        check(kind === "ck", "NOT_SUPPORTED_WIDGET_KEY", "payment() needs an API key (ck)");
        checkCustomerKey(customerKey);
        return payment(clientKey);
      },
    };
  }
  window.TossPayments = Object.assign(TossPayments, { ANONYMOUS });
})();
