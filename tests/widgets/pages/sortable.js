import Sortable from "sortablejs";

const items = ["Apple", "Banana", "Cherry", "Date"].map(
  (name) => `<li data-id=${name} style="padding: 12px; border: 1px solid; cursor: grab">${name}</li>`,
);
document.getElementById("app").innerHTML = `<ul id=list style="width: 200px">${items.join("")}</ul>`;
// SortableJS uses HTML drag and drop.
const list = Sortable.create(document.getElementById("list"));

window.state = () => ({ order: list.toArray() });
