function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest(".menu"));
  // A graph fits its card, until its button asks for the actual size.
  if (target.matches(".zoom")) {
    target.setAttribute("aria-pressed", target.closest(".graph").classList.toggle("actual"));
  }
});
