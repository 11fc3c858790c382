// Forms change the address, and the server draws the page for it. This swaps that page in, so that
// open menus, the focus and the scroll position stay.
const error = document.getElementById("error");
const progress = document.getElementById("progress");
const cancel = document.getElementById("cancel");
let pending, pointerReleased;

// `base` with the fields of the forms that were edited since the page was drawn.
function withEdits(base, forms = "form") {
  const url = new URL(base);
  for (const form of document.querySelectorAll(`${forms}[data-edited]`)) {
    for (const { name } of form.elements) url.searchParams.delete(name);
    for (const { value } of form.querySelectorAll("[data-names] option")) url.searchParams.delete(value);
    for (const field of [...form.elements].filter(isSent)) {
      url.searchParams.append(field.name, field.value + (field.dataset.unit ?? ""));
    }
  }
  return url;
}

// A splitter's halves go together, so that they stay paired. An unmoved slider only shows a default.
function isSent(field) {
  const together = field.closest(".splitter")?.querySelectorAll("select") ?? [field];
  const isOff = field.matches("[type=checkbox], [type=radio]") && !field.checked;
  return field.name && !isOff && !("untouched" in field.dataset) && [...together].some(({ value }) => value !== "");
}

async function fetchPage(address, signal) {
  const response = await fetch(address, { signal });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Shows the progress of the job that a page waits for, until it ends. Without one, a writer has the file.
async function follow(page, signal) {
  const { value, hidden } = page.getElementById("cancel");
  let words = page.querySelector("#progress span").textContent;
  Object.assign(cancel, { value, hidden });
  progress.hidden = false;
  do {
    progress.firstElementChild.textContent = words;
    if (hidden) return new Promise((resolve) => setTimeout(resolve, 500));
  } while ((words = await (await fetch(`/jobs/${value}`, { signal })).text()));
}

// Links follow each keystroke, since a click comes sooner than the next page. Those in a table's
// rows stay, as their ids belong to the page that is shown.
function noteEdit(form) {
  form.dataset.edited = "";
  for (const link of document.querySelectorAll("nav > a")) link.href = withEdits(link.href, "#mining");
  for (const link of document.querySelectorAll("main a:not(#reset, #exceptions, svg a)")) {
    if (link.pathname === location.pathname) link.href = withEdits(link.href);
  }
}

function submit(form) {
  noteEdit(form);
  const url = withEdits(location.href);
  url.searchParams.delete("page");
  visit(url.pathname + url.search);
}

// A page may come bare, then without its slower parts, and then whole. `page` is one that has come.
async function visit(address, page) {
  // Enter can raise three events for one change.
  if (pending?.address === address) return;
  pending?.abort();
  const request = (pending = Object.assign(new AbortController(), { address }));
  let isShown = Boolean(page?.querySelector("[data-ready]"));
  document.body.classList.toggle("busy", !isShown);
  try {
    do {
      if (page) await follow(page, request.signal);
      page = await fetchPage(address, request.signal);
      // Leaving a field by a click must not swap away what is being clicked.
      await pointerReleased;
      request.signal.throwIfAborted();
      error.textContent = (page.getElementById("error") ?? page.body).textContent;
      const isReady = Boolean(page.querySelector("[data-ready]"));
      if (isReady && isShown) fillIn(page);
      // After a refusal, the form stays as it was typed.
      else if (isReady || (!document.querySelector("main form") && page.querySelector("#progress[hidden]"))) {
        if (address !== location.pathname + location.search) history.pushState(null, "", address);
        swapIn(page);
        document.body.classList.remove("busy");
      }
      isShown ||= isReady;
    } while (page.querySelector("#progress:not([hidden])"));
  } catch {
    if (!request.signal.aborted) error.textContent = "The explorer does not answer. Is it still running?";
  } finally {
    if (pending === request) {
      pending = null;
      document.body.classList.remove("busy");
      progress.hidden = true;
    }
  }
}

function fillIn(page) {
  for (const part of document.querySelectorAll("[data-later]")) {
    const newer = page.getElementById(part.id);
    if (newer && newer.textContent !== part.textContent) part.replaceWith(newer);
  }
}

function swapIn(page) {
  const { id, value, selectionStart } = document.activeElement;
  const open = [...document.querySelectorAll("details[open]")].map((details) => [
    details.id,
    details.lastElementChild.scrollTop,
  ]);
  for (const part of ["nav", "main"]) document.querySelector(part).replaceWith(page.querySelector(part));
  document.title = page.title;
  placeGraphs();
  linkPictures();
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
  if (focused.matches("input:not([type=checkbox], [type=radio])") && focused.value !== value) {
    focused.value = value;
    delete focused.dataset.untouched;
    noteEdit(focused.form);
  }
  focused.focus({ preventScroll: true });
  if (selectionStart != null) focused.setSelectionRange(selectionStart, selectionStart);
}

// Links the parts of a picture to their cases.
function linkPictures() {
  for (const part of document.querySelectorAll("[data-activity-link] [data-activity], [data-path-link] :is(.path, .overlap)")) {
    const isActivity = "activity" in part.dataset;
    const { activityLink, pathLink } = part.closest(".card").dataset;
    const choice = new URLSearchParams(isActivity ? { ...part.dataset } : { of: part.classList[0], ...part.dataset });
    const link = document.createElementNS(part.namespaceURI, "a");
    link.setAttribute("href", `${isActivity ? activityLink : pathLink}&${choice}`);
    part.replaceWith(link);
    link.append(part);
  }
}

cancel.addEventListener("click", async () => {
  pending?.abort();
  await fetch(`/jobs/${cancel.value}`, { method: "DELETE" });
  error.textContent = "Cancelled.";
  for (const words of document.querySelectorAll(".awaited")) words.textContent = "Cancelled.";
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target);
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.names) document.getElementById(target.dataset.names).name = target.value;
  // Emptying one half of a splitter removes it.
  if (!target.value) for (const half of target.closest(".splitter")?.querySelectorAll("select") ?? []) half.value = "";
  if (target.form.matches("[data-live]")) submit(target.form);
  else noteEdit(target.form);
});

document.addEventListener("input", ({ target }) => {
  if (target.type === "range") {
    delete target.dataset.untouched;
    target.previousElementSibling.lastElementChild.textContent = target.value + target.dataset.unit;
  }
  noteEdit(target.form);
});

document.addEventListener("mousedown", ({ button, target }) => {
  if (button || target.closest("select")) return;
  pointerReleased = new Promise((resolve) => {
    for (const end of ["mouseup", "dragend"]) addEventListener(end, () => setTimeout(resolve), { once: true });
  });
});

document.addEventListener("keydown", ({ key, target }) => {
  // Without a button, a form with several fields ignores Enter.
  if (key === "Enter" && target.matches("[data-live] input")) submit(target.form);
});

addEventListener("popstate", () => location.reload());

// The cookie has the token now. It need not be in bookmarks, or on a shared screen.
const opened = new URL(location.href);
if (opened.searchParams.has("token")) {
  opened.searchParams.delete("token");
  history.replaceState(null, "", opened);
}

linkPictures();
if (!progress.hidden) visit(location.pathname + location.search, document);
