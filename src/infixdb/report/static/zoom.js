// A graph fits its card, until its button asks for the actual size.
document.addEventListener("click", ({ target }) => {
  if (target.matches(".zoom")) {
    target.setAttribute("aria-pressed", target.closest(".graph").classList.toggle("actual"));
  }
});
