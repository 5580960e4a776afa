import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/shoelace.js";

const app = document.getElementById("app");
app.style.width = "400px";
app.innerHTML = `
  <sl-input id=name label=Name></sl-input>
  <sl-input id=password label=Password type=password password-toggle></sl-input>
  <sl-textarea id=notes label=Notes rows=2></sl-textarea>
  <sl-select id=size label=Size value=s>
    <sl-option value=s>Small</sl-option><sl-option value=l>Large</sl-option>
  </sl-select>
  <sl-checkbox id=gift>Gift wrap</sl-checkbox>
  <sl-switch id=alerts>Alerts</sl-switch>
  <sl-radio-group id=delivery label=Delivery value=post>
    <sl-radio value=post>By post</sl-radio><sl-radio value=courier>By courier</sl-radio>
  </sl-radio-group>
  <sl-range id=volume label=Volume value=30></sl-range>
  <sl-tab-group>
    <sl-tab slot=nav panel=details>Details</sl-tab><sl-tab slot=nav panel=reviews>Reviews</sl-tab>
    <sl-tab-panel name=details>A fern.</sl-tab-panel><sl-tab-panel name=reviews>No reviews yet.</sl-tab-panel>
  </sl-tab-group>
  <sl-details summary=Shipping>Ships within two days.</sl-details>
  <sl-button id=delete>Delete</sl-button>
  <sl-dialog label="Delete the order?"><sl-button id=confirm slot=footer>Confirm</sl-button></sl-dialog>`;

const byId = (id) => document.getElementById(id);
const dialog = app.querySelector("sl-dialog");
let deleted = false;
byId("delete").addEventListener("click", () => dialog.show());
byId("confirm").addEventListener("click", () => {
  deleted = true;
  dialog.hide();
});

Promise.all([...app.querySelectorAll("*")].map((element) => element.updateComplete)).then(() => {
  window.state = () => ({
    ...Object.fromEntries(
      ["name", "password", "notes", "size", "delivery", "volume"].map((id) => [id, byId(id).value]),
    ),
    gift: byId("gift").checked,
    alerts: byId("alerts").checked,
    tab: app.querySelector("sl-tab[active]")?.panel,
    asking: dialog.open,
    deleted,
  });
});
