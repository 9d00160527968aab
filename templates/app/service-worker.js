// With no signal, any page gives way to the copy of My shifts that offline.js saved.
const TAPS = /^\/(shifts|postings|trades|days|days-off|mine)\/|^\/me\/offers\//;
// These pages also give way if they are too slow. Others, such as a preview, can take a long time.
const QUICK_PAGES = /^\/($|mine\/$|days\/)/;
const SITE_IS_DOWN = [502, 504]; // as its proxy says so
const PATIENCE_MS = 8000;

async function liveOrSaved(request, isQuick) {
  const live = fetch(request);
  const saved = await caches.match("{% url 'mine-saved' %}", { ignoreVary: true });
  if (!saved) return live;
  const reached = live.then((page) => (SITE_IS_DOWN.includes(page.status) ? saved : page), () => saved);
  if (!isQuick) return reached;
  return Promise.race([reached, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, saved))]);
}

// An empty answer leaves the user on the page that they tapped, which then says why.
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
  if (request.mode === "navigate") event.respondWith(liveOrSaved(request, QUICK_PAGES.test(pathname)));
  else if (pathname.startsWith("{% get_static_prefix %}")) event.respondWith(keptOrLive(request));
});
