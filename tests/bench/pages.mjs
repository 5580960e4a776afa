// The pages that are measured. A control's id is its name in lower case, which is how the browser alone finds it.

export const FIELDS = ["Name", "Email", "Street", "City", "Postcode"];

const page = (title, body) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title>
<link rel="icon" href="data:,"><style>body { margin: 24px; font: 15px sans-serif } label { display: block; margin: 8px 0 }</style>
${body}`;

/** The swatch in the corner shows whether a screenshot is of the present. */
export const form = page(
  "Order",
  `<div id="swatch" style="position: fixed; left: 0; top: 0; width: 16px; height: 16px"></div>
<h1>Order</h1>
<form id="order">
  ${FIELDS.map((name) => `<label>${name} <input id="${name.toLowerCase()}" name="${name}" autocomplete="off"></label>`).join("")}
  <label>Size <select id="size" name="Size"><option>Small<option>Medium<option>Large</select></label>
  <label><input type="checkbox" id="gift" name="Gift"> Gift</label>
  <button id="submit">Submit</button>
</form>
<p><button id="add">Add</button> <output id="count">0</output></p>
<p id="receipt"></p>
<div id="cover" style="position: fixed; inset: 0; background: #0003" hidden></div>
<script>
  const byId = (id) => document.getElementById(id);
  window.state = { clicks: 0, strayClicks: 0 };
  byId("add").onclick = () => { byId("count").value = ++state.clicks; };
  byId("cover").onclick = () => state.strayClicks++;
  byId("order").oninput = (event) => { state.typed = event.target.value; };
  byId("order").onsubmit = (event) => {
    event.preventDefault();
    state.order = Object.fromEntries(new FormData(event.target));
    byId("receipt").textContent = "Thank you, " + state.order.Name;
  };

  function obstruct(id, property, during) {
    byId(id)[property] = during;
    setTimeout(() => { byId(id)[property] = !during; }, 300);
  }

  let timers = [];
  function setBusy(busy) {
    timers.forEach(clearInterval);
    if (!busy) return;
    const poll = async () => { byId("receipt").textContent = await (await fetch("/poll")).text(); };
    const tick = () => { timers[2] = setTimeout(tick, 50); };
    timers = [setInterval(poll, 100), setInterval(() => navigator.sendBeacon("/beacon", "seen"), 250)];
    tick();
  }
</script>`,
);

export function table(rows) {
  const row = (_, index) => {
    const n = index + 1;
    const cells = [n, `Customer ${n}`, ["Paid", "Open", "Late"][n % 3], `$${((n * 37) % 1000).toFixed(2)}`];
    return `<tr>${cells.map((cell) => `<td>${cell}</td>`).join("")}<td><button>Edit ${n}</button></td></tr>`;
  };
  return page(
    "Invoices",
    `<h1>Invoices</h1><table><thead><tr><th>No.<th>Customer<th>State<th>Amount<th>Action</thead>
<tbody>${Array.from({ length: rows }, row).join("\n")}</tbody></table>`,
  );
}
