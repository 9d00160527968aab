// With no signal, or too little, Open, My shifts and its days give way to the copy that offline.js saved.
const PAGES = ["{% url 'open' %}", "{% url 'mine' %}"];
const TAPS = /^\/(shifts|postings|trades|days|days-off|mine)\/|^\/me\/offers\//;
const A_DAY = /^\/days\//;
const SITE_IS_DOWN = [502, 504]; // as its proxy says so
const PATIENCE_MS = 8000;

async function liveOrSaved(request) {
  const live = fetch(request);
  const saved = await caches.match("{% url 'mine-saved' %}", { ignoreVary: true });
  if (!saved) return live;
  const tooSlow = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, saved));
  const reached = live.then((page) => (SITE_IS_DOWN.includes(page.status) ? saved : page), () => saved);
  return Promise.race([reached, tooSlow]);
}

// An empty answer leaves her on the page that she tapped, which then says why.
function stayPut() {
  new BroadcastChannel("tap-lost").postMessage("");
  return new Response(null, { status: 204 });
}

// A static file's name changes with its contents, so a kept one is never stale.
async function keptOrLive(request) {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

addEventListener("push", (event) => {
  if (!event.data) return; // Safari has shown it by itself
  const { title, body, navigate } = event.data.json().notification;
  const icon = "{% static 'icon-192.png' %}";
  event.waitUntil(registration.showNotification(title, { body, icon, data: navigate }));
});
addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(clients.openWindow(event.notification.data));
});
addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  const isTap = request.method === "POST" && request.mode === "navigate" && TAPS.test(pathname);
  if (isTap) event.respondWith(fetch(request).catch(stayPut));
  if (request.method !== "GET") return;
  const hasCopy = PAGES.includes(pathname) || A_DAY.test(pathname);
  if (request.mode === "navigate" && hasCopy) event.respondWith(liveOrSaved(request));
  if (pathname.startsWith("{% get_static_prefix %}")) event.respondWith(keptOrLive(request));
});
