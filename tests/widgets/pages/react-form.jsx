import { useState } from "react";
import { createRoot } from "react-dom/client";

const phoneMask = (text) =>
  text
    .replace(/\D/g, "")
    .slice(0, 7)
    .replace(/^(\d{3})(?=\d)/, "$1-");

function Form() {
  const [form, setForm] = useState({
    name: "",
    phone: "",
    password: "",
    notes: "",
    date: "",
    volume: "5",
    size: "s",
    gift: false,
    delivery: "post",
    plan: "",
  });
  const [revealed, setRevealed] = useState(false);
  const [submitted, setSubmitted] = useState(null);
  window.state = () => ({ ...form, submitted });

  const set = (key, value) => setForm((before) => ({ ...before, [key]: value }));
  const field = (key, mask = (text) => text) => ({
    id: key,
    value: form[key],
    onChange: (event) => set(key, mask(event.target.value)),
  });
  const submit = (event) => {
    event.preventDefault();
    setSubmitted(form);
  };
  return (
    <form aria-label="Order" onSubmit={submit} style={{ display: "grid", gap: 8, width: 300 }}>
      <label>
        Name <input {...field("name")} />
      </label>
      <label>
        Phone <input {...field("phone", phoneMask)} />
      </label>
      <label>
        Password <input type={revealed ? "text" : "password"} {...field("password")} />
      </label>
      <button type="button" onClick={() => setRevealed(!revealed)}>
        {revealed ? "Hide" : "Show"}
      </button>
      <label>
        Notes <textarea {...field("notes")} />
      </label>
      <label>
        Date <input type="date" {...field("date")} />
      </label>
      <label>
        Volume <input type="range" min="0" max="10" {...field("volume")} />
      </label>
      <label>
        Size
        <select {...field("size")}>
          <option value="s">Small</option>
          <option value="l">Large</option>
        </select>
      </label>
      <label>
        <input id="gift" type="checkbox" checked={form.gift} onChange={(event) => set("gift", event.target.checked)} />
        Gift wrap
      </label>
      {["post", "courier"].map((way) => (
        <label key={way}>
          <input type="radio" name="delivery" checked={form.delivery === way} onChange={() => set("delivery", way)} />
          By {way}
        </label>
      ))}
      {/* biome-ignore lint/a11y: an element with nothing but a click handler is the case under test */}
      <div onClick={() => set("plan", "yearly")}>Yearly plan</div>
      <button type="submit">Send</button>
      {submitted && <p role="status">Thanks, {submitted.name}</p>}
    </form>
  );
}

createRoot(document.getElementById("app")).render(<Form />);
