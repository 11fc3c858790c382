function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest(".menu"));
  if (target.matches(".zoom")) {
    target.setAttribute("aria-pressed", target.closest(".graph").classList.toggle("fitted"));
  }
});

// A graph shrinks only as far as it stays readable. A larger one scrolls, and opens at its start.
function placeGraphs() {
  for (const graph of document.querySelectorAll(".graph")) {
    const picture = graph.querySelector("svg");
    const frame = picture.parentElement;
    Object.assign(picture.style, { maxWidth: "100%", minWidth: `${0.9 * picture.getAttribute("width")}px` });
    graph.classList.toggle("large", frame.scrollWidth > frame.clientWidth);
    const named = [...picture.querySelectorAll("text")].find((text) => /^\[?start\]?$/.test(text.textContent));
    const top = (box) => box.getBoundingClientRect().y;
    const start = named ?? [...picture.querySelectorAll(".activity")].sort((a, b) => top(a) - top(b))[0];
    const [at, seen] = [start ?? frame, frame].map((element) => element.getBoundingClientRect());
    if (start) frame.scrollBy(at.x - seen.x - seen.width / 2, at.y - seen.y - seen.height / 2);
  }
}

placeGraphs();
