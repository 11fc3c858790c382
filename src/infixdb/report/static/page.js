function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  target.closest(".menu")?.querySelector("summary").focus();
  closeMenus();
});

// An open menu must not hide what Tab has reached.
document.addEventListener("keyup", ({ key, target }) => key === "Tab" && closeMenus(target.closest(".menu")));

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest(".menu"));
  if (target.matches(".zoom")) fit(target.closest(".graph"));
});

// Without `isFitted`, it changes over.
function fit(graph, isFitted) {
  graph.querySelector(".zoom").setAttribute("aria-pressed", graph.classList.toggle("fitted", isFitted));
}

// A graph keeps its size, so that it stays readable. A large one scrolls, and opens at its start.
function placeGraphs() {
  for (const graph of document.querySelectorAll(".graph:not([data-placed])")) {
    graph.dataset.placed = "";
    const picture = graph.querySelector("svg");
    const frame = picture.parentElement;
    Object.assign(picture.style, { maxWidth: "100%", minWidth: `${picture.getAttribute("width")}px` });
    graph.classList.toggle("large", frame.scrollWidth > frame.clientWidth);
    const named = [...picture.querySelectorAll("text")].find((text) => /^\[?start\]?$/.test(text.textContent));
    const top = (box) => box.getBoundingClientRect().y;
    const start = named ?? [...picture.querySelectorAll(".activity")].sort((a, b) => top(a) - top(b))[0];
    const [at, seen] = [start ?? frame, frame].map((element) => element.getBoundingClientRect());
    if (start) frame.scrollBy(at.x - seen.x - seen.width / 2, at.y - seen.y - seen.height / 2);
  }
}

placeGraphs();
