// Forms change the address, and the server draws the page for it. This swaps that page in, so that
// open menus, the focus and the scroll position stay.
const error = document.getElementById("error");
let pending, pointerReleased;

// `base` with the fields of the forms that were edited since the page was drawn.
function withEdits(base, forms = "form") {
  const url = new URL(base);
  for (const form of document.querySelectorAll(`${forms}[data-edited]`)) {
    for (const { name } of form.elements) url.searchParams.delete(name);
    for (const { value } of form.querySelectorAll("[data-names] option")) url.searchParams.delete(value);
    for (const [name, value] of new FormData(form)) if (value !== "") url.searchParams.append(name, value);
  }
  return url;
}

// Links follow each keystroke, since a click comes sooner than the next page. Those in a table's
// rows stay, as their ids belong to the page that is shown.
function noteEdit(form) {
  form.dataset.edited = "";
  for (const link of document.querySelectorAll("nav a")) link.href = withEdits(link.href, "#mining");
  for (const link of document.querySelectorAll("main a:not(#reset)")) {
    if (link.pathname === location.pathname) link.href = withEdits(link.href);
  }
}

async function visit(form) {
  noteEdit(form);
  const url = withEdits(location.href);
  url.searchParams.delete("page");
  const address = url.pathname + url.search;
  // Enter can raise three events for one change.
  if (pending?.address === address) return;
  pending?.abort();
  const request = (pending = Object.assign(new AbortController(), { address }));
  document.body.classList.add("busy");
  try {
    const response = await fetch(address, { signal: request.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    // Leaving a field by a click must not swap away what is being clicked.
    await pointerReleased;
    request.signal.throwIfAborted();
    error.textContent = (page.getElementById("error") ?? page.body).textContent;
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
  if (focused.matches("input:not([type=checkbox])") && focused.value !== value) {
    focused.value = value;
    noteEdit(focused.form);
  }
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
  if (target.form.matches("[data-live]")) visit(target.form);
  else noteEdit(target.form);
});

document.addEventListener("input", ({ target }) => noteEdit(target.form));

document.addEventListener("mousedown", ({ button, target }) => {
  if (button || target.closest("select")) return;
  pointerReleased = new Promise((resolve) => {
    for (const end of ["mouseup", "dragend"]) addEventListener(end, () => setTimeout(resolve), { once: true });
  });
});

document.addEventListener("keydown", ({ key, target }) => {
  // Without a button, a form with several fields ignores Enter.
  if (key === "Enter" && target.matches("[data-live] input")) visit(target.form);
});

addEventListener("popstate", () => location.reload());

// The cookie has the token now. It need not be in bookmarks, or on a shared screen.
const opened = new URL(location.href);
if (opened.searchParams.has("token")) {
  opened.searchParams.delete("token");
  history.replaceState(null, "", opened);
}

for (const place of document.querySelectorAll("[data-fetch]")) {
  fetch(place.dataset.fetch)
    .then((response) => (response.ok ? response.text() : ""))
    .catch(() => "")
    .then((html) => (place.innerHTML = html));
}
