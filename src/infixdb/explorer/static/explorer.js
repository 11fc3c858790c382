// Forms change the address, and the server draws the page for it. This swaps that page in, so that
// open menus, the focus and the scroll position stay.
const error = document.getElementById("error");
const progress = document.getElementById("progress");
const cancel = document.getElementById("cancel");
let pending, pointerReleased;
// Which graphs are fitted to the page. That outlasts a change of their settings.
let fitted = [];

const edited = (forms) => [...document.querySelectorAll(`${forms}[data-edited]`)];

// `base` with the fields of some forms.
function withFields(base, forms) {
  const url = new URL(base, location);
  for (const form of forms) {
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

// A live form applies whatever is typed, and a click comes sooner than the next page. So links follow
// each keystroke, but for those in a table's rows, whose ids belong to the page that is shown.
function noteEdit(form) {
  if (!form.matches("[data-live]")) return;
  form.dataset.edited = "";
  followEdits();
}

function followEdits() {
  for (const link of document.querySelectorAll("nav > a, #choose, #rest, main a:not(#reset, #exceptions, svg a)")) {
    const isOwn = link.pathname === location.pathname && link.closest("main");
    if (isOwn || link.closest("header")) {
      link.href = withFields((link.dataset.applied ??= link.href), edited(isOwn ? "form" : "#chooser"));
    }
  }
}

// What was refused or cancelled stays in its form, and in no link.
function forgetEdits() {
  for (const form of edited("form")) delete form.dataset.edited;
  followEdits();
}

function submit(form) {
  noteEdit(form);
  const url = withFields(location.href, [...edited("form"), form]);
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
      const isRefused = !isReady && page.querySelector("#progress[hidden]");
      // After a refusal, a form stays as it was typed. A choice holds, even if this page has no answer for it.
      const keepsForm = document.querySelector("main form") && !edited("#chooser").length;
      if (isReady && isShown) fillIn(page);
      else if (isReady || (isRefused && !keepsForm)) {
        if (address !== location.pathname + location.search) history.pushState(null, "", address);
        swapIn(page);
        document.body.classList.remove("busy");
      } else if (isRefused) forgetEdits();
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
  preparePictures();
}

function swapIn(page) {
  const { id, value, selectionStart } = document.activeElement;
  const open = [...document.querySelectorAll("details[open]")].map((details) => [
    details.id,
    details.lastElementChild.scrollTop,
  ]);
  for (const part of ["nav", "#choice", "main"]) document.querySelector(part).replaceWith(page.querySelector(part));
  document.title = page.title;
  preparePictures();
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

function preparePictures() {
  placeGraphs();
  document.querySelectorAll(".graph").forEach((graph, place) => fit(graph, Boolean(fitted[place])));
  linkPictures();
}

// Links the parts of a picture to their cases.
function linkPictures() {
  const kinds = { activityLink: "[data-activity]", pathLink: ".path, .overlap", periodLink: "[data-day]" };
  for (const card of document.querySelectorAll(".card:has(> .graph):not(:has(svg a))")) {
    for (const [kind, parts] of Object.entries(kinds).filter(([kind]) => card.dataset[kind])) {
      for (const part of card.querySelectorAll(parts)) {
        const url = new URL(card.dataset[kind], location);
        const { activity, ...others } = part.dataset;
        const own = activity === undefined ? others : { [card.dataset.activityKey ?? "activity"]: activity };
        for (const [key, value] of Object.entries(own)) url.searchParams.set(key, value);
        if (!url.searchParams.has("of")) url.searchParams.set("of", part.classList[0]);
        const link = document.createElementNS(part.namespaceURI, "a");
        link.setAttribute("href", url);
        part.replaceWith(link);
        link.append(part);
      }
    }
  }
  // A label is drawn above all lines, apart from its own.
  for (const label of document.querySelectorAll("[data-path-link] :not(a) > [data-label-of]")) {
    const link = label.closest("svg").querySelectorAll("a:has(> :is(.path, .overlap))")[label.dataset.labelOf].cloneNode();
    link.tabIndex = -1;
    label.replaceWith(link);
    link.append(label);
  }
}

cancel.addEventListener("click", async () => {
  pending?.abort();
  forgetEdits();
  await fetch(`/jobs/${cancel.value}`, { method: "DELETE" });
  error.textContent = "Cancelled.";
  for (const words of document.querySelectorAll(".awaited")) words.textContent = "Cancelled.";
});

document.addEventListener("click", ({ target }) => {
  if (target.matches(".zoom")) fitted = [...document.querySelectorAll(".graph")].map((graph) => graph.matches(".fitted"));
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
