// A shop that is rendered on the server: forms, redirects and a session cookie.
import { randomInt, randomUUID } from "node:crypto";

const PRODUCTS = [
  { name: "Red mug", price: 9 },
  { name: "Blue mug", price: 11 },
  { name: "Green mug", price: 10, soldOut: true },
  { name: "Blue cap", price: 15 },
];

const escaped = (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
const redirect = (path, headers = {}) => ({ status: 303, headers: { location: `/shop${path}`, ...headers } });

export function createShop() {
  const carts = new Map();
  const orders = [];
  let [products, design] = [PRODUCTS, "a"];

  const page = (title, body) => ({
    content: `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title} | Mug shop</title>
<link rel="icon" href="data:,"><style>
  body { max-width: 720px; margin: 32px auto; padding: 0 16px; font: 16px/1.5 system-ui }
  label { display: block; margin: 8px 0 }
  .${design}-shelf { display: flex; flex-wrap: wrap; gap: 16px }
  .${design}-product { padding: 0 20px 16px; border: 1px solid #ccc; border-radius: 8px }
</style><h1>${title}</h1>${body}`,
  });
  const field = (label, name, type = "text") =>
    `<label>${label} <input id="${design}-${name}" name="${name}" type="${type}" required></label>`;

  const signIn = (complaint = "") =>
    page(
      "Welcome",
      `${complaint}<form method="post" action="/shop/session">
        ${field("Username", "user")}${field("Password", "password", "password")}<button>Sign in</button>
      </form><h2>To try it</h2><p>Username: demo</p><p>Password: open-sesame</p>`,
    );

  const card = ({ name, price, soldOut }, place) => `<div class="${design}-product" id="${design}-item-${place}">
    <h2>${name}</h2><p>$${price}.00</p>
    ${soldOut ? "<p>Sold out</p>" : `<form method="post" action="/shop/cart"><button name="product" value="${name}">Add to cart</button></form>`}
  </div>`;

  const signedIn = {
    "GET /catalogue": () => page("Catalogue", `<div class="${design}-shelf">${products.map(card).join("")}</div>`),
    "POST /cart": (cart, form) => {
      cart.push(...PRODUCTS.filter(({ name, soldOut }) => name === form.get("product") && !soldOut));
      return redirect("/cart");
    },
    "GET /cart": (cart) =>
      page(
        "Your cart",
        `<ul>${cart.map(({ name, price }) => `<li>${name}, $${price}.00`).join("")}</ul>
        <a href="/shop/catalogue">Keep shopping</a> <a href="/shop/checkout">Check out</a>`,
      ),
    "GET /checkout": () =>
      page(
        "Delivery",
        `<form method="post" action="/shop/orders">${field("Street", "street")}
          <label>Shipping <select name="shipping"><option>Standard<option>Express</select></label>
          <button>Place order</button></form>`,
      ),
    "POST /orders": (cart, form) => {
      const number = randomInt(100_000, 1_000_000);
      const items = cart.splice(0).map(({ name }) => name);
      orders.push({ items, street: form.get("street") ?? "", shipping: form.get("shipping"), number });
      return redirect(`/orders/${number}`);
    },
  };

  function answer({ route, body, cookie }) {
    const form = new URLSearchParams(body);
    const cart = carts.get(/session=([\w-]+)/.exec(cookie)?.[1]);
    if (route === "GET /") return signIn();
    if (route === "POST /session") {
      if (form.get("user") !== "demo" || form.get("password") !== "open-sesame") {
        return signIn(`<p role="alert">That account does not exist.</p>`);
      }
      const session = randomUUID();
      carts.set(session, []);
      return redirect("/catalogue", { "set-cookie": `session=${session}; Path=/shop; HttpOnly` });
    }
    if (!cart) return redirect("/");
    const order = orders.find(({ number }) => route === `GET /orders/${number}`);
    if (!order) return signedIn[route]?.(cart, form);
    return page(
      "Thank you",
      `<p>Order ${order.number}: ${order.items.join(", ")} is on its way to ${escaped(order.street)}.</p>`,
    );
  }

  function redesign() {
    products = [...products.slice(1), products[0]];
    design = `x${randomUUID().slice(0, 6)}`;
  }

  return { answer, orders, redesign };
}
