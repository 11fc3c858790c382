// Sorting and filtering the report's patterns. Without scripts, the table simply shows them all.
const filter = document.getElementById("pattern-filter");

if (filter) {
  const FIRST_ROWS = 12;
  const body = document.querySelector("#pattern-table tbody");
  const more = document.getElementById("show-more");
  const sorters = document.querySelectorAll("[data-sort]");
  const rows = [...body.rows];
  const menu = document.getElementById("activity");
  const activities = [...menu.querySelectorAll("input")];
  let limit = FIRST_ROWS;

  const show = () => {
    const { support, size, maximal } = filter.elements;
    const wanted = activities.filter((box) => box.checked);
    const numbers = wanted.map((box) => String(activities.indexOf(box)));
    menu.classList.toggle("set", wanted.length > 0);
    menu.querySelector("summary span").textContent = wanted.map((box) => box.value).join(", ") || "any";
    const kept = rows.filter(
      (row) =>
        numbers.every((number) => row.dataset.activities.split(" ").includes(number)) &&
        Number(row.dataset.support) >= Number(support.value) &&
        Number(row.dataset.size) >= Number(size.value) &&
        (!maximal.checked || "maximal" in row.dataset),
    );
    body.replaceChildren(...kept.slice(0, limit));
    more.hidden = kept.length <= limit;
    document.getElementById("pattern-count").value = `${body.rows.length} of ${kept.length}`;
  };

  for (const sorter of sorters) {
    sorter.addEventListener("click", () => {
      const { sort, order } = sorter.dataset;
      const sign = order === "falling" ? 1 : -1;
      sorters.forEach((other) => delete other.dataset.order);
      sorter.dataset.order = sign > 0 ? "rising" : "falling";
      rows.sort((a, b) => sign * (a.dataset[sort] - b.dataset[sort]));
      show();
    });
  }
  more.addEventListener("click", () => {
    limit *= 4;
    show();
  });
  filter.addEventListener("input", show);
  filter.addEventListener("submit", (event) => event.preventDefault());
  filter.hidden = false;
  sorters[0].dataset.order = "falling";
  show();
}
