// Keeps the parts of a page that are marked data-live up to date, by asking the server for the page again.

const INTERVAL = 2000;
const served = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.outerHTML]));

function replace(part, fresh) {
  if (served.get(part.id) === fresh.outerHTML) return;
  served.set(part.id, fresh.outerHTML);
  const opened = [...part.querySelectorAll("details")].map((details) => [details.id, details.open]);
  const scrolled = [...part.querySelectorAll("details[open] > pre")].map((pre) => pre.scrollTop);
  const focusable = (root) => [...root.querySelectorAll("a, button, summary")];
  const focused = focusable(part).indexOf(document.activeElement);
  const text = document.activeElement.textContent;
  part.replaceWith(fresh);
  for (const [id, open] of opened) document.getElementById(id)?.toggleAttribute("open", open);
  fresh.querySelectorAll("details[open] > pre").forEach((pre, index) => (pre.scrollTop = scrolled[index] ?? 0));
  if (focused >= 0) {
    const candidates = [focusable(fresh)[focused], ...focusable(fresh)];
    candidates.find((each) => each?.textContent === text)?.focus({ preventScroll: true });
  }
}

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(10 * INTERVAL) });
  if (response.status === 401) return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) replace(part, page.getElementById(part.id));
}

async function keepUp() {
  while (document.querySelector("[data-live]")) {
    await new Promise((resume) => setTimeout(resume, INTERVAL));
    // Replacing text would drop the selection of someone who is copying it.
    if (document.hidden || !getSelection().isCollapsed) continue;
    document.getElementById("stale").hidden = await refresh().then(() => true, () => false);
  }
}

keepUp();
