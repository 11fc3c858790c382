// Forms change the address, and the server draws the page for it. This swaps that page in, so that
// open menus, the focus and the scroll position stay.
const error = document.getElementById("error");
let pending;

async function visit(form) {
  const state = [...new FormData(form)].filter(([, value]) => value !== "");
  const address = `${location.pathname}?${new URLSearchParams(state)}`;
  // Enter can raise three events for one change.
  if (pending?.address === address) return;
  pending?.abort();
  const request = (pending = Object.assign(new AbortController(), { address }));
  document.body.classList.add("busy");
  try {
    const response = await fetch(address, { signal: request.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    error.textContent = page.getElementById("error")?.textContent ?? response.statusText;
    if (response.ok) {
      if (address !== location.pathname + location.search) history.pushState(null, "", address);
      swapIn(page);
    }
  } catch {
    if (!request.signal.aborted) error.textContent = "The explorer does not answer. Is it still running?";
  } finally {
    if (pending === request) pending = null;
    document.body.classList.toggle("busy", Boolean(pending));
  }
}

function swapIn(page) {
  const { id, value, selectionStart } = document.activeElement;
  const open = [...document.querySelectorAll("details[open]")].map((details) => [
    details.id,
    details.lastElementChild.scrollTop,
  ]);
  for (const part of ["nav", "main"]) document.querySelector(part).replaceWith(page.querySelector(part));
  for (const [name, scrolled] of open) {
    const details = document.getElementById(name);
    if (details) {
      details.open = true;
      details.lastElementChild.scrollTop = scrolled;
    }
  }
  const focused = id && document.getElementById(id);
  if (!focused) return;
  // What was typed while the page was on its way is kept.
  if (focused.matches("input:not([type=checkbox])")) focused.value = value;
  focused.focus({ preventScroll: true });
  if (selectionStart != null) focused.setSelectionRange(selectionStart, selectionStart);
}

function isHalfFilled(splitter) {
  const [activity, over] = splitter.querySelectorAll("select");
  return Boolean(activity.value) !== Boolean(over.value);
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  visit(event.target);
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.names) document.getElementById(target.dataset.names).name = target.value;
  const splitter = target.closest(".splitter");
  if (splitter && isHalfFilled(splitter)) {
    if (target.value) return;
    for (const half of splitter.querySelectorAll("select")) half.value = "";
  }
  if (target.form?.matches("[data-live]")) visit(target.form);
});

document.addEventListener("keydown", ({ key, target }) => {
  // Without a button, a form with several fields ignores Enter.
  if (key === "Enter" && target.matches("[data-live] input")) visit(target.form);
  if (key === "Escape") closeMenus();
});

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

document.addEventListener("click", ({ target }) => closeMenus(target.closest(".menu")));
addEventListener("popstate", () => location.reload());

for (const place of document.querySelectorAll("[data-fetch]")) {
  fetch(place.dataset.fetch)
    .then((response) => (response.ok ? response.text() : ""))
    .catch(() => "")
    .then((html) => (place.innerHTML = html));
}
