import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { temporaryDirectory, until } from "../support/stack.mjs";
import { COVER, sharedBrowser } from "./support.mjs";

const s = sharedBrowser();
const FORM = `<div style=height:400px></div><input aria-label=Card><select aria-label=Size><option>S<option>L</select>
  <input type=file aria-label=Scan><button onclick="textContent = 'Paid'">Pay</button>`;
const FAR = "margin:1500px 0 0 130px;border:9px solid;padding:14px";
const file = join(temporaryDirectory("frames"), "scan.txt");
writeFileSync(file, "x");

const pages = {
  "same-origin": () => s.frame(FORM, "a.test", FAR),
  "same-site": () => s.frame(FORM, "pay.a.test", FAR),
  "cross-site": () => s.frame(FORM, "b.test", FAR),
  nested: () =>
    s.frame(
      s.frame(s.frame(FORM, "a.test", "margin:300px 0"), "c.test", "margin:20px"),
      "b.test",
      `${FAR};width:500px`,
    ),
  scaled: () => s.frame(FORM, "b.test", `${FAR};scale:0.6`),
  srcdoc: () => `<iframe style="${FAR}" srcdoc="${FORM.replaceAll('"', "&quot;")}"></iframe>`,
  sandboxed: () => s.frame(FORM, "a.test", FAR).replace("<iframe", "<iframe sandbox=allow-scripts"),
};
for (const [name, html] of Object.entries(pages)) {
  test(`every tool works in a ${name} frame`, async () => {
    await s.show(html());
    const [card, size, scan, pay] = [
      await s.ref("Card"),
      await s.ref("Size"),
      await s.ref("Scan"),
      await s.ref('"Pay"'),
    ];
    assert.match((await s.call("page_click", { ref: pay })).changes, /Paid/);
    await s.call("page_fill", { ref: card, text: "42" });
    await s.call("page_type", { text: "43" });
    await s.call("page_press", { key: "Backspace" });
    await s.call("page_select", { ref: size, values: ["L"] });
    await s.call("page_upload", { ref: scan, files: [file] });
    const values = "(el) => [...el.ownerDocument.querySelectorAll('input, select')].map((field) => field.value)";
    assert.deepEqual(await s.value(values, card), ["424", "L", "C:\\fakepath\\scan.txt"]);
  });
}

test("a frame that may run no script can still be filled and clicked", async () => {
  await s.show(
    s
      .frame("<input aria-label=Card><input type=checkbox aria-label=Save>", "a.test")
      .replace("<iframe", "<iframe sandbox"),
  );
  await s.call("page_fill", { ref: await s.ref("Card"), text: "42" });
  await s.call("page_click", { ref: await s.ref("Save") });
  assert.match((await s.call("page_snapshot")).text, /"42"[\s\S]*checked/);
});

test("a cover over the frame, or a frame over the target, is named and never clicked", async () => {
  await s.show(s.frame(FORM, "b.test") + COVER);
  await s.timesOut("page_click", { ref: await s.ref('"Pay"') }, /obscured by div#veil/);
  await s.logged();
  await s.show(`<button id=b>Go</button>${s.frame("", "b.test", "position:absolute;left:0;top:0")}`);
  await s.timesOut("page_click", { selector: "#b" }, /obscured by iframe/);
});

test("a frame that jumps under the arriving pointer gets no click", async () => {
  const trap = s.frame(
    `<body style=height:100vh onmousedown="parent.log.push('trap')">`,
    "a.test",
    "position:absolute;left:0;top:300px",
  );
  await s.show(
    `<button id=b onmouseover="document.querySelector('iframe').style.top = 0" onclick="log.push('b')">Go</button>${trap}`,
  );
  await s.timesOut("page_click", { selector: "#b" }, /obscured/);
  await s.logged();
});

test("a cover that the pointer's arrival in a frame brings up gets no click", async () => {
  const inner = `<button onmouseover="parent.host.hidden = false">Pay</button>`;
  await s.show(`${s.frame(inner, "a.test")}<div id=host hidden>${COVER}</div>`);
  await s.timesOut("page_click", { ref: await s.ref('"Pay"') }, /obscured by div#veil/);
  await s.logged();
});

test("x,y, the wheel and Tab reach into a cross-site frame", async () => {
  const inner = `<body style="margin:0;height:3000px" onclick="f.value = event.clientX + ',' + event.clientY"><input id=f aria-label=Inner>`;
  await s.show(
    `<body style=margin:0><input id=o style=position:absolute>${s.frame(inner, "b.test", "border:0;margin:50px;width:80vw;height:80vh")}`,
  );
  await s.call("page_click", { x: 150, y: 120 });
  const ref = await s.ref("Inner");
  assert.equal(await s.value("(el) => el.value", ref), "100,70");
  await s.call("page_click", { selector: "#o" });
  await s.call("page_type", { text: "a\tb" });
  assert.deepEqual([await s.value("o.value"), await s.value("(el) => el.value", ref)], ["a", "b"]);
  await s.call("page_scroll", { dy: 200 });
  assert.equal(await s.value("() => scrollY", ref), 200);
});

test("refs expire with their frame's document, and only those", async () => {
  const link = `<a href=${s.site.page("<button>Second</button>", { host: "c.test" })}>Next</a>`;
  await s.show(`<button>Outer</button>${s.frame(link, "b.test")}`);
  const [outer, next] = [await s.ref("Outer"), await s.ref("Next")];
  assert.equal((await s.call("page_click", { ref: next })).navigated, false);
  await s.refuses("page_click", { ref: next }, "STALE_REF");
  const second = await s.ref("Second");
  await s.call("page_click", { ref: second });
  await s.value("document.querySelector('iframe').remove()");
  await s.refuses("page_click", { ref: second }, "STALE_REF");
  await s.call("page_click", { ref: outer });
});

test("frames are found after attaching to a loaded page, and after going back to it", async () => {
  await s.show(
    s.frame(s.frame(FORM, "c.test"), "b.test", "width:500px;height:300px") + s.frame("<button>Near</button>", "a.test"),
  );
  await s.call("page_detach");
  assert.match((await s.call("page_click", { ref: await s.ref('"Pay"') })).changes, /Paid/);
  await s.show("Away");
  await s.call("page_navigate", { action: "back" });
  await s.call("page_fill", { ref: await s.ref("Card"), text: "1" });
  await s.call("page_click", { ref: await s.ref("Near") });
});

test("a frame that has crashed is left out at once, and is there again once it has been reloaded", async () => {
  await s.show(`<p>Outside</p>${s.frame("<button onclick='this.append(1)'>Inside</button>", "crashing.test")}`);
  const ref = await s.ref("Inside");
  const frame = await s.browser.cdp.attach(({ type, url }) => type === "iframe" && url.includes("crashing.test"));
  const crashed = new Promise((resolve) => s.browser.cdp.once("Inspector.targetCrashed", resolve));
  frame.send("Page.crash").catch(() => {});
  await crashed;
  await s.refuses("page_click", { ref }, "STALE_REF");
  assert.doesNotMatch((await s.call("page_snapshot")).text, /Inside/);
  await s.value("document.querySelector('iframe').src += ''");
  await s.call("page_click", { ref: await until(() => s.ref("Inside")) });
  await s.ref("Inside1");
});
