// Saving, running, exporting and deleting a flow in the window.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { until } from "../support/stack.mjs";
import { driveApp } from "./support/app.mjs";
import { findDialog, keys } from "./support/dialog.mjs";
import { startScene } from "./support/scene.mjs";

const HOSTILE = "<img src=x onerror=alert(1)>";

let s;
let window;
let agent;
let held = false;
const orders = [];

before(async () => {
  s = await startScene();
  s.app = await driveApp(s.desktop, s.place);
  window = s.app.window;
  await s.finishSetup();
  agent = await s.client("agent");
  s.site.route("/shop", (_, response) => {
    if (held) return;
    const form = `<input name=note aria-label=Note><button>${HOSTILE.replaceAll("<", "&lt;")}</button>`;
    const watched = `<script>onsubmit = ({ target }) => target.action = "/done/" + !!document.querySelector("sctl-hud")</script>`;
    response.writeHead(200, { "content-type": "text/html" }).end(`<form>${form}</form>${watched}`);
  });
  for (const watched of [false, true]) {
    s.site.route(`/done/${watched}`, (request, response) => {
      orders.push([request.url.split("=")[1], watched]);
      response.end("Thanks");
    });
  }
});
after(() => s?.stop());

const allow = async () => (await findDialog(s.desktop)).answer(keys.allow);

test("an agent's steps are saved from the activity view", async () => {
  await window.click("Flows");
  await window.sees("No flows yet");
  await Promise.all([agent.call("page_navigate", { action: "goto", url: s.site.url("/shop") }), allow()]);
  await agent.call("page_hover", { selector: "button" });
  await agent.call("page_fill", { selector: "input", text: "mug" });
  await agent.call("page_click", { selector: "button" });

  await window.click("Activity");
  await window.click("Save as flow");
  await window.click(`2. Hover over “${HOSTILE}”`);
  await window.sees("3 steps ticked");
  await window.type("Name", "a/b");
  await window.click("Save");
  await window.sees("letters, digits", "dialog [role=alert]");
  await window.type("Name", "\uE003\uE003\uE003Order");
  await window.click("Save");
  await window.sees(/Order\s+3 steps/, "main");
  assert.ok((await window.texts("ol li"))[2].includes(HOSTILE));
  assert.deepEqual(await window.texts("main img"), []);
});

test("it runs under the guard, and tells how it went", async () => {
  await window.click("Run Order");
  await allow();
  await window.sees("Passed", "main");
  assert.deepEqual(orders, Array(2).fill(["mug", false]));
});

test("Watch mode shows a cursor, and a run can be stopped", async () => {
  await window.click("Watch mode");
  await until(
    async () =>
      (await agent.call("page_navigate", { action: "goto", url: s.site.url("/shop") })) &&
      (await agent.call("page_click", { selector: "button" })).url.includes("/done/true"),
  );

  held = true;
  await window.click("Run Order");
  await window.click("Stop Order");
  await window.sees("Stopped", "main");
});

test("it is exported and deleted", async () => {
  await window.click("Export Order");
  await (await findDialog(s.desktop, "Export")).answer("Return");
  // The notice may have come and gone by now.
  const { steps } = await until(() => JSON.parse(readFileSync(join(s.desktop.home, "Order.json"), "utf8")));
  assert.deepEqual(
    steps.map(({ action }) => action),
    ["navigate", "fill", "click"],
  );
  await window.click("Delete Order");
  await window.click("Delete");
  await window.sees("No flows yet");
});
