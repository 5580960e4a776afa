import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { temporaryDirectory, until } from "../support/stack.mjs";
import { sharedBrowser } from "./support.mjs";

const s = sharedBrowser();
const F = { selector: "#f" };
const WATCH = `<script>for (const type of ["input", "change"]) addEventListener(type, () => log.push(type))</script>`;
const KEYS = `<script>onkeydown = onkeyup = (e) => { e.isTrusted && log.push(e.type.slice(3) + " " + e.key + " " + e.code) }</script>`;

const LONG = "A line of text.\n".repeat(500);
for (const [html, text, read = "f.value"] of [
  ["<input id=f value=old>", "naïve 🦀 <b>"],
  ["<input id=f value=old>", ""],
  ["<input id=f type=email value=a@b.c>", "x@y.z"],
  ["<input id=f type=number value=1>", "-12.5"],
  ["<textarea id=f>old</textarea>", LONG],
  ["<div id=f contenteditable><b>old</b> text</div>", "new", "f.textContent"],
  ["<div id=f contenteditable>old</div>", "", "f.textContent"],
  ["<input id=f type=date>", "2030-12-31"],
  ["<input id=f type=time>", "23:59"],
  ["<input id=f type=color>", "#ff8800"],
  ["<input id=f type=range max=10>", "7"],
  [`<input id=f value=old onfocus="setTimeout(() => f.setSelectionRange(0, 0))">`, "new"],
]) {
  test(`fills ${html} with ${JSON.stringify(text.slice(0, 20))}`, async () => {
    await s.show(`${html}<input id=next>${WATCH}`);
    assert.equal((await s.call("page_fill", { ...F, text })).value, undefined);
    assert.equal(await s.value(read), text);
    await s.call("page_click", { selector: "#next" });
    const events = await s.value("log");
    assert.deepEqual([events[0], events.filter((type) => type === "change").length], ["input", 1]);
  });
}

test("reports what the page kept, but never of a password", async () => {
  await s.show(`<input id=f maxlength=3><input id=u oninput="value = value.toUpperCase()"><input id=p type=password maxlength=7>
    <input id=n value=old onbeforeinput="return false">`);
  for (const [selector, value] of [
    ["#f", "abc"],
    ["#u", "ABCDEFGHI"],
    ["#n", "old"],
  ]) {
    assert.equal((await s.call("page_fill", { selector, text: "abcdefghi" })).value, value);
  }
  const result = await s.call("page_fill", { selector: "#p", text: "zyxwvutsr" });
  assert.ok(result.value);
  assert.doesNotMatch(JSON.stringify(result), /zyxw/);
});

for (const [html, remedy] of [
  ["<input id=f type=checkbox hidden>", /page_click/],
  ["<input id=f type=radio>", /page_click/],
  ["<input id=f type=file>", /page_upload/],
  ["<input id=f type=submit>", /submit/],
  ["<select id=f></select>", /page_select/],
  ["<div id=f>x</div>", /not a text field/],
  ["<input id=f type=date value=2030-01-01>", /2030-12-31/],
  ["<input id=f type=number value=1>", /number/],
  ["<input id=f type=color>", /#ff8800/],
  ["<input id=f type=range>", /0 to 100/],
]) {
  test(`refuses to fill ${html}`, async () => {
    await s.show(html + WATCH);
    await s.refuses("page_fill", { ...F, text: "soon" }, "INVALID_REQUEST", remedy);
    await s.logged();
  });
}

for (const [html, reason] of [
  ["<input id=f readonly>", /not editable/],
  ["<div aria-readonly=true><input id=f></div>", /not editable/],
  ["<input id=f disabled>", /not enabled/],
  ["<input id=f hidden>", /not visible/],
  [`<input id=f onfocus="o.focus()"><input id=o>`, /focus/],
]) {
  test(`no text goes anywhere while ${html}`, async () => {
    await s.show(html + WATCH);
    await s.timesOut("page_fill", { ...F, text: "x" }, reason);
    await s.logged();
  });
}

test("types key by key, across fields, and submits", async () => {
  await s.show(
    `<form onsubmit="log.push('submit'); return false"><input id=f autofocus><input id=g><button></button></form>${KEYS}`,
  );
  await s.call("page_click", F);
  await s.call("page_type", { text: "aZ!é\t🦀\r\n" });
  assert.deepEqual(await s.value("[f.value, g.value]"), ["aZ!é", "🦀"]);
  const events = (await s.value("log")).filter((event) => !event.startsWith("up"));
  assert.deepEqual(events, [
    "down a KeyA",
    "down Z KeyZ",
    "down ! Digit1",
    "down Tab Tab",
    "down Enter Enter",
    "submit",
  ]);
  await s.refuses("page_type", { text: "" }, "INVALID_REQUEST");
});

test("typing stops when Enter leads to another page", async () => {
  await s.show(`<form action=${s.site.page("<input id=f autofocus>")}><input id=f></form>`);
  await s.call("page_click", F);
  await s.refuses("page_type", { text: "a\nsecret" }, "INVALID_REQUEST", /after 2 of 8/);
  assert.equal(await s.value("f.value"), "");
});

test("presses chords, and reports where Enter led", async () => {
  await s.show(`<form action=${s.site.page("<title>Found</title>")}><input id=f name=q value=old></form>${KEYS}`);
  await s.call("page_click", F);
  await s.call("page_press", { key: "ControlOrMeta+A" });
  await s.logged("down Control ControlLeft", "down A KeyA", "up A KeyA", "up Control ControlLeft");
  for (const key of ["Shift+Digit1", "+", "Space", "x", "Backspace", "Alt+y"]) await s.call("page_press", { key });
  assert.equal(await s.value("f.value"), "!+ ");
  for (const key of ["enter", "Shift+Shift+a", "a+b"]) await s.refuses("page_press", { key }, "INVALID_REQUEST");
  const { navigated, title } = await s.call("page_press", { key: "Enter" });
  assert.deepEqual([navigated, title], [true, "Found"]);
});

test("selects by value, then by text", async () => {
  const options = "<option value=a>b<option value=b>Big \n pot<option value=c selected>C<option disabled>Gone";
  await s.show(`<select id=f>${options}</select><select id=m multiple>${options}</select>
    <select id=k onchange="value = 'c'">${options}</select><p id=p>x</p>${WATCH}`);
  await s.call("page_select", { ...F, values: ["b"] });
  await s.logged("input", "change");
  await s.call("page_select", { selector: "#m", values: ["a", "Big pot"] });
  await s.refuses("page_select", { selector: "#m", values: ["c", "nope"] }, "NOT_FOUND", /"Big pot"/);
  assert.deepEqual(await s.value("[f.value, ...[...m.selectedOptions].map((o) => o.value)]"), ["b", "a", "b"]);
  assert.equal((await s.call("page_select", { selector: "#k", values: ["a"] })).value, "c");
  await s.refuses("page_select", { ...F, values: ["a", "b"] }, "INVALID_REQUEST");
  await s.refuses("page_select", { selector: "#p", values: ["a"] }, "INVALID_REQUEST");
  await s.timesOut("page_select", { ...F, values: ["Gone"] }, /disabled/);
});

const folder = temporaryDirectory("upload");
const [note, photo] = [join(folder, "nöte.txt"), join(folder, "photo.png")];
writeFileSync(note, "hello");
writeFileSync(photo, Buffer.alloc(2_500_000, 7));
mkdirSync(join(folder, "folder"));
const UPLOADED = `Promise.all([...f.files].map(async (file) => [file.name, file.type, file.size, (await file.bytes()).at(-1)].join()))`;

async function uploads() {
  await s.show(`<input id=f type=file multiple hidden>${WATCH}`);
  await s.call("page_upload", { ...F, files: [note, photo] });
  assert.deepEqual(await s.value(UPLOADED), ["nöte.txt,text/plain,5,111", "photo.png,image/png,2500000,7"]);
  await s.logged("input", "change");

  await s.show(
    `<button id=b onclick="f = document.createElement('input'); f.type = 'file'; f.onchange = () => log.push('change'); f.click()">Attach</button>`,
  );
  await s.call("page_upload", { selector: "#b", files: [note] });
  assert.deepEqual(await s.value(UPLOADED), ["nöte.txt,text/plain,5,111"]);
  await s.logged("change");
}

test("uploads to a hidden input, and through a button", uploads);

test("refuses files and targets that cannot be", async () => {
  await s.show(`<input id=f type=file><input id=t><button id=b>Nothing</button>${WATCH}`);
  for (const files of [["note.txt"], [join(folder, "missing")], [join(folder, "folder")], [note, photo]]) {
    await s.refuses("page_upload", { ...F, files }, "INVALID_REQUEST");
  }
  for (const selector of ["#t", "#b"])
    await s.refuses("page_upload", { selector, files: [note] }, "INVALID_REQUEST", /not a file input/);
  await s.logged();
});

test("uploads with the extension's file access off", async () => {
  const { cdp } = s.browser;
  const worker = (await cdp.send("Target.getTargets")).targetInfos.find(({ type }) => type === "service_worker");
  await cdp.send("Target.createTarget", { url: "chrome://extensions/" });
  const settings = await until(() => cdp.attach(({ url }) => url === "chrome://extensions/"));
  await until(() => settings.evaluate("Boolean(chrome.developerPrivate)"));
  // Outside developer mode, Chrome would not load the extension again.
  await settings.evaluate(`chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true }).then(() =>
    chrome.developerPrivate.updateExtensionConfiguration({ extensionId: "${new URL(worker.url).host}", fileAccess: false }))`);
  const opening = () => s.call("tabs_open", { url: pathToFileURL(note).href, background: true });
  await until(() =>
    opening()
      .catch(({ message }) => /file URLs/.test(message) && "refused")
      .then((result) => result === "refused"),
  );
  await s.open("");
  await uploads();
});

test("emptying an empty field presses no key", async () => {
  await s.show(`<input id=tags onkeydown="log.push(event.key)">`);
  await s.call("page_fill", { selector: "#tags", text: "" });
  await s.logged();
});

test("a textarea under a highlighting overlay says that it has changed", async () => {
  await s.show(`<textarea id=t style="position:relative;color:transparent" onchange="log.push(value)"></textarea>`);
  await s.call("page_fill", { selector: "#t", text: "hi" });
  await s.logged("hi");
});

test("waits and snapshots agree about what a shadow root shows", async () => {
  await s.show(
    `<div aria-disabled=true style=text-transform:uppercase><template shadowrootmode=open><p>Saved<button>Go</button></template></div>`,
  );
  assert.match((await s.call("page_snapshot")).text, /SAVED.*button.*\[disabled/s);
  await s.call("page_wait", { text: "SAVED" });
});
