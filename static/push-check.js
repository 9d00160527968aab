// A push service can go on accepting pushes that this browser will never show. Only the browser
// knows, so each page compares its subscription with the server's record of it.
{
  const { endpoint, key, report, csrf, me } = document.currentScript.dataset;

  function toBase64Url(bytes) {
    const base64 = btoa(String.fromCharCode(...new Uint8Array(bytes)));
    return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  }

  async function isWorking() {
    if (window.Notification?.permission !== "granted") return false;
    const registration = await navigator.serviceWorker.getRegistration();
    const held = await registration?.pushManager.getSubscription();
    const heldKey = held?.options?.applicationServerKey;
    return held?.endpoint === endpoint && (!heldKey || toBase64Url(heldKey) === key);
  }

  async function check() {
    if (await isWorking()) return;
    const body = new URLSearchParams({ csrfmiddlewaretoken: csrf, stopped: "yes" });
    if (!(await fetch(report, { method: "POST", body })).ok) return;
    const notice = Object.assign(document.createElement("p"), { className: "notice warning" });
    const link = Object.assign(document.createElement("a"), { href: me, textContent: "Turn them on again" });
    notice.append("Notifications have stopped on this device. ", link);
    document.querySelector(".floating [role=alert]").append(notice);
  }

  check().catch(() => {}); // with no signal, the next page checks again
}
