// Asks the browser for a push subscription, and sends it with an ordinary form.
{
  const form = document.getElementById("push-on");

  async function subscribe() {
    // First, since Safari asks only as the direct result of a tap.
    if ((await Notification.requestPermission()) !== "granted") throw new Error("not allowed");
    await navigator.serviceWorker.register("/service-worker.js");
    const { pushManager } = await navigator.serviceWorker.ready;
    // An old one may have been ended by its service, or made for another key.
    await (await pushManager.getSubscription())?.unsubscribe();
    const made = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: form.dataset.key });
    const { endpoint, keys } = made.toJSON();
    for (const [name, value] of Object.entries({ endpoint, ...keys })) form.elements[name].value = value;
    form.submit();
  }

  if (form && "serviceWorker" in navigator && "PushManager" in window && "Notification" in window) {
    form.hidden = false;
    document.getElementById("no-push").hidden = true;
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      subscribe().catch(() => (form.querySelector("[role=alert]").hidden = false));
    });
  }
}
