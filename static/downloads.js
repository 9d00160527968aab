// An iPhone's Home Screen app opens a download in a viewer that has no way back. There, the file
// goes to the share sheet instead, which can save it.
if (navigator.standalone && navigator.share) {
  const fetched = new Map();

  async function fileAt(address) {
    const answer = await fetch(address);
    const [, name] = answer.headers.get("Content-Disposition")?.match(/filename[^=]*=(?:utf-8'')?"?([^";]+)/) ?? [];
    if (!answer.ok || !name) throw new Error("not a download");
    const content = await answer.blob();
    return new File([content], decodeURIComponent(name), { type: content.type.split(";")[0] });
  }

  document.addEventListener("click", async (event) => {
    const control = event.target.closest("[data-download]");
    if (!control) return;
    event.preventDefault();
    const address = control.href ?? `${control.formAction}?${new URLSearchParams(new FormData(control.form))}`;
    try {
      // The share sheet opens only just after a tap, so a slow file is kept for the next one.
      if (!fetched.has(address)) fetched.set(address, await fileAt(address));
      await navigator.share({ files: [fetched.get(address)] });
    } catch ({ name }) {
      if (name === "NotAllowedError") return alert("The file is ready. Tap again to save it.");
      if (name !== "AbortError") alert("The file could not be downloaded. Reload this page and try again.");
    }
    fetched.delete(address);
  });
}
